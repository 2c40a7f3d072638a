package dev.saltworks.job;

import dev.saltworks.schema.TimePatterns;
import dev.saltworks.schema.Times;
import dev.saltworks.schema.Values;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.joda.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * How a time is written in a request or a record.
 *
 * @param pattern Joda's, as in DIL; empty unless the kind is {@code PATTERN}
 */
public record TimeFormat(Kind kind, String pattern, ZoneId zone) implements Serializable {
    public enum Kind {
        MILLIS,
        SECONDS,
        PATTERN,
        /** ISO 8601, or an epoch count whose unit shows in its size. */
        ANY
    }

    /** A record's format: {@code iso}, {@code epoc-millis}, {@code epoc-second} or a pattern. */
    static TimeFormat read(Setting format, ZoneId zone) {
        String text = format.text("iso").toLowerCase(Locale.ROOT);
        if (text.matches("iso|datetime")) {
            return new TimeFormat(Kind.ANY, "", zone);
        }
        if (text.matches("epoch?([-_](milli|second)s?)?")) {
            return new TimeFormat(text.contains("second") ? Kind.SECONDS : Kind.MILLIS, "", zone);
        }
        return ofPattern(format, zone);
    }

    static TimeFormat ofPattern(Setting pattern, ZoneId zone) {
        TimeFormat format = new TimeFormat(Kind.PATTERN, pattern.required("Give one such as yyyy-MM-dd."), zone);
        try {
            format.formatter();
        } catch (IllegalArgumentException e) {
            if (pattern.isSet()) {
                pattern.fault(pattern.value() + " is not a Joda time pattern (" + e.getMessage()
                        + "). Quote plain letters, as in 'T', and write Z for +0000 or ZZ for +00:00.");
            }
            return new TimeFormat(Kind.MILLIS, "", zone);
        }
        if (format.uses("hK") && !format.uses("a")) {
            pattern.fault("hh is the hour of a 12-hour clock, so afternoons would be taken for mornings. Use HH.");
        } else if (format.uses("m") && !format.uses("HkhK")) {
            pattern.fault("mm is the minute, and the pattern has no hour. Use MM for the month.");
        } else if (format.uses("D") && format.uses("M")) {
            pattern.fault("DD is the day of the year. Use dd for the day of the month.");
        }
        return format;
    }

    private boolean uses(String letters) {
        return pattern.replaceAll("'[^']*'", "").chars().anyMatch(letter -> letters.indexOf(letter) >= 0);
    }

    private DateTimeFormatter formatter() {
        return TimePatterns.formatter(pattern, zone);
    }

    /** The end is inclusive where a request's high bound is the last tick inside its window. */
    Tick tick(boolean inclusiveEnd) {
        if (kind != Kind.PATTERN) {
            return new Tick(kind == Kind.SECONDS ? ChronoUnit.SECONDS : ChronoUnit.MILLIS, zone);
        }
        List<Map.Entry<String, ChronoUnit>> finestFirst = List.of(
                Map.entry("s", pattern.contains("SSS") ? ChronoUnit.MILLIS : ChronoUnit.SECONDS),
                Map.entry("m", ChronoUnit.MINUTES),
                Map.entry("HkhK", ChronoUnit.HOURS),
                Map.entry("dDeE", ChronoUnit.DAYS),
                Map.entry("w", ChronoUnit.WEEKS),
                Map.entry("M", ChronoUnit.MONTHS));
        return new Tick(
                finestFirst.stream()
                        .filter(field -> uses(field.getKey()))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(ChronoUnit.YEARS),
                zone,
                !uses("Zz") || pattern.contains("ZZZ"),
                inclusiveEnd);
    }

    /** Text, or a number for the epoch kinds. */
    public Object write(long time) {
        return switch (kind) {
            case MILLIS -> time;
            case SECONDS -> Math.floorDiv(time, 1000);
            case PATTERN -> formatter().print(time);
            case ANY -> Instant.ofEpochMilli(time).toString();
        };
    }

    /** Epoch milliseconds, or null if the value is no time in this format. ISO times are always understood. */
    public @Nullable Long read(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        String text = Values.text(value).strip();
        if (kind == Kind.PATTERN) {
            try {
                return formatter().parseMillis(text);
            } catch (IllegalArgumentException e) {
                // As in DIL, a value longer than the pattern is cut to it: yyyy-MM-dd reads a timestamp's day.
                if (text.length() > pattern.length() && !pattern.contains("'") && !uses("HkhK")) {
                    return read(text.substring(0, pattern.length()));
                }
            }
        }
        Number number = kind == Kind.PATTERN ? null : Values.number(text);
        if (number == null) {
            Instant instant = Times.parse(text, zone);
            return instant == null ? null : instant.toEpochMilli();
        }
        boolean seconds = kind == Kind.SECONDS || (kind == Kind.ANY && Math.abs(number.doubleValue()) < 1e11);
        if (seconds) {
            return Math.round(number.doubleValue() * 1000);
        }
        return kind == Kind.MILLIS
                ? number.longValue()
                : Times.ofEpoch(number.longValue()).toEpochMilli();
    }
}
