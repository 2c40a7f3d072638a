package dev.saltworks.schema;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.saltworks.api.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a single plain value to text, a number or a hash. */
public final class Values {
    /** Every decimal of up to this many digits comes back from a double. */
    static final int DOUBLE_DIGITS = 15;

    /** Longer digit strings stay text: parsing them takes quadratic time, and no column could hold them. */
    private static final int MAX_NUMBER = 400;

    private static final long PRIME = 0x9E3779B97F4A7C15L;

    private Values() {}

    /** The value as a string column holds it. */
    public static String text(Object value) {
        return value instanceof String text
                ? text
                : value instanceof Long || value instanceof Boolean
                        ? value.toString()
                        : Json.of(value).text();
    }

    /** The {@code Long} or {@code BigDecimal} that the text spells, or null. */
    public static @Nullable Number number(String text) {
        int length = text.length();
        if (length == 0 || length > MAX_NUMBER) {
            return null;
        }
        boolean whole = true;
        for (int i = 0; i < length; i++) {
            char c = text.charAt(i);
            if ((c < '0' || c > '9') && !(i == 0 && c == '-' && length > 1)) {
                if (c != '.' && c != 'e' && c != 'E' && c != '+' && c != '-') {
                    return null;
                }
                whole = false;
            }
        }
        if (whole && length <= 18) {
            return Long.parseLong(text);
        }
        if (text.indexOf('-', 1) > 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            return null; // A date, most likely: spare the exception.
        }
        try {
            BigDecimal number = new BigDecimal(text);
            return whole && number.unscaledValue().bitLength() < Long.SIZE ? (Number) number.longValue() : number;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    public static BigDecimal decimal(Number number) {
        return number instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(number.longValue());
    }

    /** The shortest decimal that reads back as this double, which Java 17's own printing does not always give. */
    public static Object ofDouble(double value) {
        return Double.isFinite(value) ? new BigDecimal(NumberOutput.toString(value, true)) : String.valueOf(value);
    }

    /** Whether a double keeps every digit of the number. */
    static boolean fitsDouble(Number number) {
        BigDecimal exact = decimal(number);
        if (exact.precision() <= DOUBLE_DIGITS && Math.abs(exact.scale()) < 290) {
            return true;
        }
        return ofDouble(exact.doubleValue()) instanceof BigDecimal back && back.compareTo(exact) == 0;
    }

    /** A 64-bit hash that is equal for values which one column would hold as equal: 1, 1.0 and "1". */
    public static long hash(@Nullable Object value) {
        return hash(value, true);
    }

    /** A quicker hash, which is equal only for values of the same type and form. */
    public static long fingerprint(@Nullable Object value) {
        return hash(value, false);
    }

    private static long hash(@Nullable Object value, boolean byText) {
        if (value == null) {
            return 0;
        }
        long hash = PRIME;
        if (value instanceof String text) {
            for (int i = 0; i < text.length(); ) {
                int point = text.codePointAt(i);
                i += Character.charCount(point);
                // Half of a surrogate pair is stored as a question mark.
                boolean isHalf = point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE;
                hash = Long.rotateLeft((hash ^ (isHalf ? '?' : point)) * PRIME, 29);
            }
        } else if (!byText && value instanceof Long number) {
            hash -= number;
        } else if (!byText && value instanceof BigDecimal number && number.precision() <= 18) {
            hash = mix(number.unscaledValue().longValue()) + number.scale() + 1;
        } else if (!byText && value instanceof Instant time) {
            hash = mix(time.getEpochSecond()) - time.getNano() - 1;
        } else if (value instanceof Map<?, ?> members) {
            for (Map.Entry<?, ?> member : members.entrySet()) {
                if (member.getValue() != null) {
                    hash += mix(
                            hash(member.getValue(), byText) + member.getKey().hashCode());
                }
            }
        } else if (value instanceof List<?> items) {
            for (Object item : items) {
                hash = mix(hash + hash(item, byText));
            }
        } else {
            return hash(text(value instanceof BigDecimal number ? number.stripTrailingZeros() : value), true);
        }
        return mix(hash);
    }

    private static long mix(long bits) {
        long mixed = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
