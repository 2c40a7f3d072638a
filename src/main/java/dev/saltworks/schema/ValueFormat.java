package dev.saltworks.schema;

import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * How a job says that a field's text is written.
 *
 * @param pattern Joda's for a time, or {@link #SPREADSHEET}; for a number, the text around it with {@code #} in its place, as in {@code $#}
 */
public record ValueFormat(String pattern, ZoneId zone) implements Serializable {
    /** For a time that is a spreadsheet's count of days. */
    public static final String SPREADSHEET = "excel";

    private static final LocalDateTime DAY_ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();

    /** The time by this pattern, or null. */
    @Nullable
    Instant time(String text) {
        if (pattern.equals(SPREADSHEET)) {
            // Excel counts a February 29 in 1900, so its first 60 days are off.
            double days = text.matches("\\d{2,7}(\\.\\d{1,20})?") ? Double.parseDouble(text) : 0;
            return days <= 60
                    ? null
                    : DAY_ZERO.plusSeconds(Math.round(days * 86_400))
                            .atZone(zone)
                            .toInstant();
        }
        Instant time = TimePatterns.parse(text, pattern, zone);
        // Joda stops at milliseconds.
        Instant finer = time == null ? null : Times.parse(text, zone);
        return finer != null && finer.truncatedTo(ChronoUnit.MILLIS).equals(time) ? finer : time;
    }

    /** The text without what this pattern puts around the number. A sign or brackets may stand outside of that. */
    String number(String text) {
        int hash = pattern.indexOf('#');
        String before = pattern.substring(0, hash);
        String after = pattern.substring(hash + 1);
        int start = text.startsWith(before) ? 0 : 1;
        int end = text.length() - (text.endsWith(after) ? 0 : 1);
        return start + before.length() < end - after.length()
                        && text.startsWith(before, start)
                        && text.startsWith(after, end - after.length())
                ? text.substring(0, start)
                        + text.substring(start + before.length(), end - after.length())
                        + text.substring(end)
                : text;
    }
}
