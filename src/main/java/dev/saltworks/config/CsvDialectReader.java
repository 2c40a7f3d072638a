package dev.saltworks.config;

import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.settings.Setting;
import dev.saltworks.settings.SettingNames;
import dev.saltworks.spec.Decoding;
import java.nio.charset.Charset;
import java.nio.charset.IllegalCharsetNameException;
import java.nio.charset.UnsupportedCharsetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the dialect of CSV, and character sets. */
public final class CsvDialectReader {
    private CsvDialectReader() {}

    /**
     * Reads the members of {@code csv}.
     *
     * @param names what the file calls them
     * @param columns the columns' names where there is no header
     */
    public static Decoding.Csv read(
            ConfigValue csv, SettingNames names, List<String> columns, List<String> keys, boolean allText) {
        ConfigValue header = csv.get(names.of(Setting.CSV_HEADER));
        Character quote = csv.value().get(names.of(Setting.CSV_QUOTE)).equals(Json.of(""))
                ? Character.valueOf(Decoding.Csv.NO_QUOTE)
                : character(csv.get(names.of(Setting.CSV_QUOTE)));
        Character separator = character(csv.get(names.of(Setting.CSV_SEPARATOR)));
        if (separator != null && separator.equals(quote == null ? Character.valueOf('"') : quote)) {
            csv.fault("the separator and the quote are the same character. Change one.");
        }
        return new Decoding.Csv(
                separator,
                quote == null ? '"' : quote,
                character(csv.get(names.of(Setting.CSV_ESCAPE))),
                header.isSet() ? Integer.valueOf((int) header.whole(0, -1, 1_000_000)) : null,
                (int) csv.get(names.of(Setting.CSV_SKIP)).whole(0, 0, 1_000_000),
                projection(csv.get(names.of(Setting.CSV_PROJECTION))),
                columns,
                keys,
                (int) csv.get(names.of(Setting.CSV_FOOTER)).whole(0, 0, 1_000),
                csv.get(names.of(Setting.CSV_NULLS)).names(),
                cells(csv, names, allText));
    }

    private static CsvCellParser cells(ConfigValue csv, SettingNames names, boolean allText) {
        Character thousands = character(csv.get(names.of(Setting.CSV_THOUSANDS)));
        char decimal = csv.get(names.of(Setting.CSV_DECIMAL))
                .word(Objects.equals(thousands, '.') ? "," : ".", ".", ",")
                .charAt(0);
        if (thousands != null && (thousands == decimal || ".,' ".indexOf(thousands) < 0)) {
            csv.get(names.of(Setting.CSV_THOUSANDS))
                    .fault("will not do. Give a comma, a point, an apostrophe or a space, other than the "
                            + names.of(Setting.CSV_DECIMAL) + ".");
        }
        return new CsvCellParser(decimal, thousands, allText);
    }

    /** One character, or DIL's spelling of it: u0009 for a tab. */
    private static @Nullable Character character(ConfigValue setting) {
        String text = setting.value().text("").replace("\\t", "\t");
        if (text.matches("\\\\?u\\p{XDigit}{4}")) {
            return (char) Integer.parseInt(text.substring(text.length() - 4), 16);
        }
        if (text.length() > 1 || text.matches("[\r\n]")) {
            setting.fault(setting.value() + " will not do. Give one character, or its code as in u0009.");
            return null;
        }
        return text.isEmpty() ? null : text.charAt(0);
    }

    private static List<Integer> projection(ConfigValue projection) {
        List<Integer> columns = new ArrayList<>();
        for (String part : projection.names()) {
            Matcher range =
                    Pattern.compile("(\\d{1,4})(?:\\s*-\\s*(\\d{1,4}))?").matcher(part);
            int first = range.matches() ? Integer.parseInt(range.group(1)) : 0;
            int last = !range.matches() ? -1 : range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (last < first) {
                projection.fault("\"" + part + "\" is no column's index or range. Write it as 0,2-4.");
            }
            IntStream.rangeClosed(first, last).forEach(columns::add);
        }
        return List.copyOf(columns);
    }

    public static String charset(ConfigValue charset) {
        try {
            return charset.isSet() ? Charset.forName(charset.text("UTF-8")).name() : "";
        } catch (IllegalCharsetNameException | UnsupportedCharsetException e) {
            charset.fault(charset.value() + " is not a character set. Use a name such as UTF-8 or windows-1252.");
            return "";
        }
    }
}
