package dev.saltworks.schema;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A length of time in one unit. Days and longer units follow the calendar. */
public record TimeSpan(long amount, ChronoUnit unit) implements Serializable {
    public static final TimeSpan ZERO = new TimeSpan(0, ChronoUnit.SECONDS);
    public static final TimeSpan FOREVER = new TimeSpan(1, ChronoUnit.FOREVER);

    private static final Pattern TEXT = Pattern.compile("(?i)([+-]?\\d{1,7}) ?(ms|s|m|min|h|d|w|mo|y)");

    /** Reads 30s, 10m, 6h, 7d, 2w, 3mo or 1y, with or without a sign. */
    public static Optional<TimeSpan> parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        // 1M is a month in some tools and a minute in others.
        if (!parts.matches() || parts.group(2).equals("M")) {
            return Optional.empty();
        }
        ChronoUnit unit = switch (parts.group(2).toLowerCase(Locale.ROOT)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "h" -> ChronoUnit.HOURS;
            case "d" -> ChronoUnit.DAYS;
            case "w" -> ChronoUnit.WEEKS;
            case "mo" -> ChronoUnit.MONTHS;
            case "y" -> ChronoUnit.YEARS;
            default -> ChronoUnit.MINUTES;
        };
        return Optional.of(new TimeSpan(Long.parseLong(parts.group(1)), unit));
    }

    public boolean isForever() {
        return unit == ChronoUnit.FOREVER;
    }

    /** Epoch milliseconds, so many spans later. They are counted from the start, so January 31 leads to February 29 and then March 31. */
    public long after(long start, long times, ZoneId zone) {
        return isForever()
                ? Long.MAX_VALUE
                : Instant.ofEpochMilli(start)
                        .atZone(zone)
                        .plus(times * amount, unit)
                        .toInstant()
                        .toEpochMilli();
    }

    /** The nominal length, as days and months vary. */
    public long millis() {
        return isForever() ? Long.MAX_VALUE : amount * unit.getDuration().toMillis();
    }

    /** As the length of a window: "daily", or "2 days". */
    @Override
    public String toString() {
        String plural = unit.name().toLowerCase(Locale.ROOT);
        return isForever()
                ? "none"
                : amount != 1
                        ? amount + " " + plural
                        : plural.replaceFirst("s$", "ly").replace("dayly", "daily");
    }
}
