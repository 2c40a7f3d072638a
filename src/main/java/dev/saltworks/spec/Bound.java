package dev.saltworks.spec;

import dev.saltworks.schema.TimeSpan;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One end of a range of time: a fixed instant, or some time before now.
 *
 * @param text as the user wrote it
 * @param fixed null for a bound that is relative to now
 * @param ago calendar time before now; {@code elapsed} is subtracted as well
 * @param rounding the unit that a relative bound is rounded down to
 */
public record Bound(String text, @Nullable Instant fixed, Period ago, Duration elapsed, Tick rounding)
        implements Serializable {
    public static Bound of(String text, Instant fixed) {
        return new Bound(text, fixed, Period.ZERO, Duration.ZERO, new Tick(ChronoUnit.MILLIS, ZoneOffset.UTC));
    }

    /** So long before now, rounded down to the start of a day if it is counted in days or more, and else to the second. */
    public static Bound before(String text, TimeSpan span, ZoneId zone) {
        int amount = (int) span.amount();
        Period period = switch (span.unit()) {
            case YEARS -> Period.ofYears(amount);
            case MONTHS -> Period.ofMonths(amount);
            case WEEKS -> Period.ofWeeks(amount);
            default -> Period.ofDays(amount);
        };
        return span.unit().isDateBased()
                ? new Bound(text, null, period, Duration.ZERO, new Tick(ChronoUnit.DAYS, zone))
                : new Bound(
                        text, null, Period.ZERO, Duration.ofMillis(span.millis()), new Tick(ChronoUnit.SECONDS, zone));
    }

    public boolean isRelative() {
        return fixed == null;
    }

    /** Epoch milliseconds. */
    public long at(Instant now) {
        return fixed != null
                ? fixed.toEpochMilli()
                : rounding.floor(now.atZone(rounding.zone())
                        .minus(ago)
                        .minus(elapsed)
                        .toInstant()
                        .toEpochMilli());
    }
}
