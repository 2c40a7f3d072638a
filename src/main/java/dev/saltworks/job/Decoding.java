package dev.saltworks.job;

import dev.saltworks.api.Json;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.FieldPath;
import java.io.Serializable;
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

/**
 * How bytes become records.
 *
 * @param contentType the only one that is accepted beside the formats' own; empty for any
 * @param charset empty to follow the response
 * @param dump set if the bytes are landed as a file instead
 */
public record Decoding(
        Format format,
        @Nullable FieldPath dataField,
        String contentType,
        String charset,
        Csv csv,
        @Nullable PgpSpec pgp,
        @Nullable DumpSpec dump)
        implements Serializable {
    /** For files that come with no settings. */
    public static final Decoding DETECTED =
            new Decoding(Format.DETECTED, null, "", "", Csv.of(null, CsvCellParser.USUAL), null, null);

    public enum Format {
        DETECTED,
        JSON,
        CSV,
        AVRO
    }

    /**
     * The dialect of CSV.
     *
     * @param separator null to detect it
     * @param header the header's line from 0, -1 for none, or null to find it
     * @param skip the lines before the first record
     * @param projection the indexes of the columns to keep; empty for all
     * @param names the columns' names where there is no header
     * @param keys the columns in which 1.1 and 1.10 are different values
     * @param footer the lines after the last record, not counting empty ones
     * @param nulls the cells that stand for no value, beside the empty one
     */
    public record Csv(
            @Nullable Character separator,
            char quote,
            @Nullable Character escape,
            @Nullable Integer header,
            int skip,
            List<Integer> projection,
            List<String> names,
            List<String> keys,
            int footer,
            List<String> nulls,
            CsvCellParser cells)
            implements Serializable {
        /** The quote of a file that has none: a code point that is no character. */
        public static final char NO_QUOTE = '\uFFFF';

        public static Csv of(@Nullable Character separator, CsvCellParser cells) {
            return new Csv(separator, '"', null, null, 0, List.of(), List.of(), List.of(), 0, List.of(), cells);
        }
    }

    /** For error responses, which are JSON if they are anything. */
    public Decoding asJson() {
        return new Decoding(Format.JSON, dataField, "", "", csv, null, null);
    }

    static Decoding read(Settings settings, @Nullable PgpSpec pgp, @Nullable DumpSpec dump) {
        Setting extractor = settings.get(Key.EXTRACTOR);
        Format format = switch (simpleName(extractor.text(""))) {
            case "" -> settings.get(Key.CSV).value().members().isEmpty() ? Format.DETECTED : Format.CSV;
            case "JsonExtractor" -> Format.JSON;
            case "CsvExtractor" -> Format.CSV;
            case "AvroExtractor" -> Format.AVRO;
            case "FileDumpExtractor" -> Format.DETECTED;
            default -> {
                extractor.fault(
                        extractor.value()
                                + " is not built. Use JsonExtractor, CsvExtractor, AvroExtractor or FileDumpExtractor, or leave it out.");
                yield Format.DETECTED;
            }
        };
        String contentType = settings.get(Key.RESPONSE_TYPE).members().entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase("Content-Type"))
                .map(header -> header.getValue().text(""))
                .findFirst()
                .orElse("");
        return new Decoding(
                format,
                settings.get(Key.DATA_FIELD).path(),
                contentType,
                charset(settings.get(Key.CHARSET)),
                csv(settings),
                pgp,
                dump);
    }

    static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    private static String charset(Setting charset) {
        try {
            return charset.isSet() ? Charset.forName(charset.text("UTF-8")).name() : "";
        } catch (IllegalCharsetNameException | UnsupportedCharsetException e) {
            charset.fault(charset.value() + " is not a character set. Use a name such as UTF-8 or windows-1252.");
            return "";
        }
    }

    private static Csv csv(Settings settings) {
        Setting csv = settings.get(Key.CSV)
                .only(
                        "linesToSkip",
                        "columnHeaderIndex",
                        "escapeCharacter",
                        "quoteCharacter",
                        "fieldSeparator",
                        "recordSeparator",
                        "columnProjection",
                        "defaultFieldType",
                        "footerLines",
                        "nullValues",
                        "decimalSeparator",
                        "thousandsSeparator");
        if (!csv.value().get("recordSeparator").text("\n").matches("(?i)([\r\n]|u000[ad]|\\\\[rn])+")) {
            csv.get("recordSeparator").fault("only line ends separate records. Remove it.");
        }
        Setting header = csv.get("columnHeaderIndex");
        Character quote = csv.value().get("quoteCharacter").equals(Json.of(""))
                ? Character.valueOf(Csv.NO_QUOTE)
                : character(csv.get("quoteCharacter"));
        Character separator = character(csv.get("fieldSeparator"));
        if (separator != null && separator.equals(quote == null ? Character.valueOf('"') : quote)) {
            csv.fault("the separator and the quote are the same character. Change one.");
        }
        return new Csv(
                separator,
                quote == null ? '"' : quote,
                character(csv.get("escapeCharacter")),
                header.isSet() ? Integer.valueOf((int) header.whole(0, -1, 1_000_000)) : null,
                (int) csv.get("linesToSkip").whole(0, 0, 1_000_000),
                projection(csv.get("columnProjection")),
                settings.get(Key.OUTPUT_SCHEMA).value().items().stream()
                        .map(column -> column.get("columnName").text(""))
                        .toList(),
                settings.get(Key.PRIMARY_KEYS).names(),
                (int) csv.get("footerLines").whole(0, 0, 1_000),
                csv.get("nullValues").names(),
                cells(csv));
    }

    private static CsvCellParser cells(Setting csv) {
        Character thousands = character(csv.get("thousandsSeparator"));
        char decimal = csv.get("decimalSeparator")
                .word(Objects.equals(thousands, '.') ? "," : ".", ".", ",")
                .charAt(0);
        if (thousands != null && (thousands == decimal || ".,' ".indexOf(thousands) < 0)) {
            csv.get("thousandsSeparator")
                    .fault(
                            "will not do. Give a comma, a point, an apostrophe or a space, other than the decimalSeparator.");
        }
        return new CsvCellParser(
                decimal,
                thousands,
                csv.get("defaultFieldType")
                        .word("long", "string", "int", "long", "double", "float", "boolean")
                        .equals("string"));
    }

    /** One character, or DIL's spelling of it: u0009 for a tab. */
    private static @Nullable Character character(Setting setting) {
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

    private static List<Integer> projection(Setting projection) {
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
}
