package dev.saltworks.staging;

import java.io.Serializable;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The lowest and the highest value of one part of a key. Both are a {@code Long}, a {@code String} or a {@code LocalDate}. */
public record KeyBounds(Object low, Object high) implements Serializable {
    private static final int KEPT_CHARACTERS = 32;

    /** Nothing for null, another type, or text that Java and Delta sort differently. */
    static @Nullable KeyBounds of(@Nullable Object value) {
        boolean sortsAlike = value instanceof Long
                || value instanceof LocalDate
                || (value instanceof String text && text.chars().allMatch(unit -> unit < Character.MIN_SURROGATE));
        return value != null && sortsAlike ? new KeyBounds(value, value) : null;
    }

    /** Nothing if either is missing, or their types differ. */
    static @Nullable KeyBounds span(@Nullable KeyBounds one, @Nullable KeyBounds other) {
        if (one == null || other == null || !one.low.getClass().equals(other.low.getClass())) {
            return null;
        }
        return new KeyBounds(
                KeyStatistics.compare(one.low, other.low) <= 0 ? one.low : other.low,
                KeyStatistics.compare(one.high, other.high) >= 0 ? one.high : other.high);
    }

    /** Delta keeps only the start of a file's highest text, so no more than that may be held against it. */
    public static String start(String text) {
        return text.substring(
                0, text.offsetByCodePoints(0, Math.min(text.codePointCount(0, text.length()), KEPT_CHARACTERS)));
    }
}
