package dev.saltworks.schema;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses CSV cells with a number or a boolean in a non-canonical form, such as {@code 1.2E+03} or {@code TRUE}. They
 * are staged as text and parsed only for a column of that type, so a text column keeps them unchanged.
 *
 * @param thousands a space stands for the no-break spaces too; null if digits are not grouped
 * @param allText whether only declared columns are read
 */
public record CsvCellParser(char decimal, @Nullable Character thousands, boolean allText) implements Serializable {
    public static final CsvCellParser USUAL = new CsvCellParser('.', null, false);

    /** Leading zeros mark a code, and so does an exponent that follows several digits and has no sign: 12E3. */
    private static final Pattern NUMBER = Pattern.compile(
            "-?(?:0|(?!0)\\p{Nd}{1,99})(?:\\.\\p{Nd}{1,99})?|(?:-?|\\+(?:0|[1-9]\\d{0,8}))\\.\\d{1,99}|[+-]?(?:\\d[eE][+-]|(?:0|[1-9]\\d{0,2})\\.\\d{1,99}[eE][+-]?)\\d{1,3}");

    private static final Pattern GROUPED = Pattern.compile("-?[1-9]\\d{0,2}(?:_\\d{2,3})*_\\d{3}(?:\\.\\d+)?");
    private static final Pattern ACCOUNTING_NEGATIVE = Pattern.compile("\\((.+)\\)|(.+)-");

    /** The number or the flag, or null. */
    @Nullable
    Object read(String cell) {
        String text = cell.strip();
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? Boolean.valueOf(text) : number(text);
    }

    /** As in a column that is declared a number, where (5) and 5- are negative. */
    @Nullable
    Number declaredNumber(String text) {
        Matcher negative = ACCOUNTING_NEGATIVE.matcher(text);
        return number(negative.matches() ? "-" + negative.group(negative.group(1) == null ? 2 : 1) : text);
    }

    private @Nullable Number number(String text) {
        char last = text.isEmpty() ? ' ' : text.charAt(text.length() - 1);
        if (!Character.isDigit(last) || text.indexOf('_') >= 0 || text.indexOf(':') >= 0) {
            return null;
        }
        String plain = text.replace('\u2212', '-').replace('\uFF0D', '-').replace('\uFF0E', '.');
        if (thousands != null) {
            plain = plain.replace('\u00A0', ' ')
                    .replace('\u202F', ' ')
                    .replace('\u2019', '\'')
                    .replace(thousands, '_');
        }
        if (decimal != '.' && plain.indexOf('.') >= 0) {
            return null;
        }
        plain = plain.replace(decimal, '.');
        plain = plain.indexOf('_') >= 0 && GROUPED.matcher(plain).matches() ? plain.replace("_", "") : plain;
        return NUMBER.matcher(plain).matches() && !plain.equals("-0")
                ? Values.number(new BigDecimal(plain).toString())
                : null;
    }
}
