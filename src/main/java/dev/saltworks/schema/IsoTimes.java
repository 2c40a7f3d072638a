package dev.saltworks.schema;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the two spellings of time that need no declaration and no zone. It is called for every value of a column, so it uses no regular expression. */
final class IsoTimes {
    private static final int DATE = "2024-06-01".length();
    private static final int SECONDS = "2024-06-01T08:00:00".length();

    private IsoTimes() {}

    /** A {@link LocalDate}, an {@link Instant} if the text has an offset, or null. */
    static @Nullable Object parse(String text) {
        int length = text.length();
        if (length < DATE || text.charAt(4) != '-' || text.charAt(7) != '-') {
            return null;
        }
        try {
            LocalDate day = LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, DATE));
            if (length == DATE) {
                return day;
            }
            if (length < SECONDS - 2 || "Tt ".indexOf(text.charAt(DATE)) < 0 || text.charAt(13) != ':') {
                return null;
            }
            boolean hasSeconds = length > SECONDS && text.charAt(16) == ':';
            int end = hasSeconds ? SECONDS : 16;
            int nanos = 0;
            if (hasSeconds && text.charAt(end) == '.') {
                for (int unit = 100_000_000;
                        ++end < length && unit > 0 && Character.isDigit(text.charAt(end));
                        unit /= 10) {
                    nanos += unit * digits(text, end, end + 1);
                }
            }
            return day.atTime(
                            digits(text, 11, 13),
                            digits(text, 14, 16),
                            hasSeconds ? digits(text, 17, SECONDS) : 0,
                            nanos)
                    .toInstant(ZoneOffset.of(text.substring(end).toUpperCase(Locale.ROOT)));
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static int digits(String text, int from, int to) {
        int number = 0;
        for (int i = from; i < to; i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                throw new DateTimeException("not a digit");
            }
            number = 10 * number + digit;
        }
        return number;
    }
}
