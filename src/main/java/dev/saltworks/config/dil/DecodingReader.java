package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.connector.Paging;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.SecretResolver;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.spec.Decoding;
import dev.saltworks.spec.DumpSpec;
import dev.saltworks.spec.PgpSpec;
import dev.saltworks.spec.Template;
import java.nio.charset.Charset;
import java.nio.charset.IllegalCharsetNameException;
import java.nio.charset.UnsupportedCharsetException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads how bytes become records: the format, CSV's dialect, PGP, and files that are saved unparsed. */
final class DecodingReader {
    private static final Set<String> PGP_PROCESSORS = Set.of("GpgDecryptProcessor", "GpgProcessor");

    private DecodingReader() {}

    static Decoding read(JobProperties settings, @Nullable PgpSpec pgp, @Nullable DumpSpec dump) {
        ConfigValue extractor = settings.get(Property.EXTRACTOR);
        Decoding.Format format = switch (simpleName(extractor.text(""))) {
            case "" ->
                settings.get(Property.CSV).value().members().isEmpty() ? Decoding.Format.DETECTED : Decoding.Format.CSV;
            case "JsonExtractor" -> Decoding.Format.JSON;
            case "CsvExtractor" -> Decoding.Format.CSV;
            case "AvroExtractor" -> Decoding.Format.AVRO;
            case "FileDumpExtractor" -> Decoding.Format.DETECTED;
            default -> {
                extractor.fault(
                        extractor.value()
                                + " is not built. Use JsonExtractor, CsvExtractor, AvroExtractor or FileDumpExtractor, or leave it out.");
                yield Decoding.Format.DETECTED;
            }
        };
        String contentType = settings.get(Property.RESPONSE_TYPE).members().entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase("Content-Type"))
                .map(header -> header.getValue().text(""))
                .findFirst()
                .orElse("");
        return new Decoding(
                format,
                settings.get(Property.DATA_FIELD).path(),
                contentType,
                charset(settings.get(Property.CHARSET)),
                csv(settings),
                pgp,
                dump);
    }

    static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    private static String charset(ConfigValue charset) {
        try {
            return charset.isSet() ? Charset.forName(charset.text("UTF-8")).name() : "";
        } catch (IllegalCharsetNameException | UnsupportedCharsetException e) {
            charset.fault(charset.value() + " is not a character set. Use a name such as UTF-8 or windows-1252.");
            return "";
        }
    }

    private static Decoding.Csv csv(JobProperties settings) {
        ConfigValue csv = settings.get(Property.CSV)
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
        ConfigValue header = csv.get("columnHeaderIndex");
        Character quote = csv.value().get("quoteCharacter").equals(Json.of(""))
                ? Character.valueOf(Decoding.Csv.NO_QUOTE)
                : character(csv.get("quoteCharacter"));
        Character separator = character(csv.get("fieldSeparator"));
        if (separator != null && separator.equals(quote == null ? Character.valueOf('"') : quote)) {
            csv.fault("the separator and the quote are the same character. Change one.");
        }
        return new Decoding.Csv(
                separator,
                quote == null ? '"' : quote,
                character(csv.get("escapeCharacter")),
                header.isSet() ? Integer.valueOf((int) header.whole(0, -1, 1_000_000)) : null,
                (int) csv.get("linesToSkip").whole(0, 0, 1_000_000),
                projection(csv.get("columnProjection")),
                settings.get(Property.OUTPUT_SCHEMA).value().items().stream()
                        .map(column -> column.get("columnName").text(""))
                        .toList(),
                settings.get(Property.PRIMARY_KEYS).names(),
                (int) csv.get("footerLines").whole(0, 0, 1_000),
                csv.get("nullValues").names(),
                cells(csv));
    }

    private static CsvCellParser cells(ConfigValue csv) {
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

    static @Nullable PgpSpec pgp(JobProperties settings, SecretResolver resolver) {
        ConfigValue preprocessors = settings.get(Property.PREPROCESSORS);
        boolean decrypts = false;
        for (String preprocessor : preprocessors.names()) {
            String name = simpleName(preprocessor);
            decrypts |= PGP_PROCESSORS.contains(name);
            if (!PGP_PROCESSORS.contains(name) && !name.equals("GunzipProcessor")) {
                preprocessors.fault(preprocessor + " is not built. Use GpgDecryptProcessor or GunzipProcessor.");
            }
        }
        ConfigValue all = settings.get(Property.PREPROCESSOR_PARAMETERS);
        Optional<ConfigValue> own = all.members().entrySet().stream()
                .filter(member -> PGP_PROCESSORS.contains(simpleName(member.getKey())))
                .map(Map.Entry::getValue)
                .findFirst();
        if (!decrypts) {
            own.ifPresent(unused ->
                    preprocessors.fault("does not list the GpgDecryptProcessor that has parameters. Add it."));
            return null;
        }
        ConfigValue pgp = own.orElse(all.get("GpgDecryptProcessor"))
                .only("action", "keystore_path", "keystore_password", "cipher", "key_name");
        pgp.get("action").word("decrypt", "decrypt");
        if (!pgp.get("keystore_path").isSet()) {
            pgp.get("keystore_password")
                    .required("Give keystore_path, the file of the secret key, with its password if it has one.");
        }
        return new PgpSpec(
                Base64.getEncoder().encodeToString(pgp.get("keystore_path").file(resolver)),
                pgp.get("keystore_password").value().text(""));
    }

    static boolean dumps(JobProperties settings) {
        return simpleName(settings.get(Property.EXTRACTOR).text("")).equals("FileDumpExtractor");
    }

    static @Nullable DumpSpec dump(JobProperties settings, JobKind kind, Paging paging, Set<String> variables) {
        if (!dumps(settings)) {
            return null;
        }
        if (kind == JobKind.EGRESS
                || paging.style() != Paging.Style.SINGLE
                || paging.total() != null
                || settings.get(Property.SPLIT_RANGE).isSet()) {
            settings.get(Property.EXTRACTOR)
                    .fault(
                            "FileDumpExtractor lands one response for each work unit, and does not look into it. Remove the paging, polling or payload.");
        }
        ConfigValue name = settings.get(Property.DUMP_NAME);
        if (!kind.readsFiles()) {
            name.required("Name the file, as in {{customerId}}.csv.");
        }
        Template template = new Template(name.text(""));
        VariableUsage.requireDefined(name, template, variables);
        ConfigValue permission = settings.get(Property.DUMP_PERMISSION);
        if (!permission.text("").matches("(0?[0-7]{3})?")) {
            permission.fault(permission.value() + " is no permission. Give three octal digits, as in 640.");
        }
        return new DumpSpec(
                settings.get(Property.DUMP_FOLDER).required("Give the folder for the files."),
                name.isSet() ? template : null,
                permission.text(""),
                settings.get(Property.PREPROCESSORS).names().stream()
                        .anyMatch(each -> each.endsWith("GunzipProcessor")));
    }
}
