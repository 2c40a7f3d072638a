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
 * @param fixed null if it moves with the clock
 * @param days calendar days before now, and {@code elapsed} is taken off as well
 * @param rounding what a bound that moves is rounded down to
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
