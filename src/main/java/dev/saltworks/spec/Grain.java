package dev.saltworks.spec;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** The length of a window. */
public enum Grain {
    NONE(ChronoUnit.FOREVER),
    HOURLY(ChronoUnit.HOURS),
    DAILY(ChronoUnit.DAYS),
    WEEKLY(ChronoUnit.WEEKS),
    MONTHLY(ChronoUnit.MONTHS),
    YEARLY(ChronoUnit.YEARS);

    private final ChronoUnit unit;

    Grain(ChronoUnit unit) {
        this.unit = unit;
    }

    /** The end of the nth window. Counted from the start, so January 31 leads to February 29 and then March 31. */
    public long edge(long start, long grains, ZoneId zone) {
        return this == NONE
                ? Long.MAX_VALUE
                : Instant.ofEpochMilli(start)
                        .atZone(zone)
                        .plus(grains, unit)
                        .toInstant()
                        .toEpochMilli();
    }

    public long millis() {
        return this == NONE ? Long.MAX_VALUE : unit.getDuration().toMillis();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
