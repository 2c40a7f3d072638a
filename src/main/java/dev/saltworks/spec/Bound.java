package dev.saltworks.spec;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One end of a range of time: a fixed instant, or some time before now.
 *
 * @param text as the user wrote it
 * @param fixed null for a bound that is relative to now
 * @param days calendar days before now; {@code elapsed} is subtracted as well
 * @param rounding the unit that a relative bound is rounded down to
 */
public record Bound(String text, @Nullable Instant fixed, long days, Duration elapsed, Tick rounding)
        implements Serializable {
    public static Bound of(String text, Instant fixed) {
        return new Bound(text, fixed, 0, Duration.ZERO, new Tick(ChronoUnit.MILLIS, ZoneOffset.UTC));
    }

    public boolean isRelative() {
        return fixed == null;
    }

    /** Epoch milliseconds. */
    public long at(Instant now) {
        return fixed != null
                ? fixed.toEpochMilli()
                : rounding.floor(now.atZone(rounding.zone())
                        .minusDays(days)
                        .minus(elapsed)
                        .toInstant()
                        .toEpochMilli());
    }
}
