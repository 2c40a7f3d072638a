package dev.saltworks.job;

import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.Type.Scalar;
import dev.saltworks.schema.ValueFormat;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a job says about its columns.
 *
 * @param jsonFields the paths that are kept as JSON text
 */
public record Columns(List<DerivedField> derived, List<FieldPath> jsonFields, DeclaredSchema declared)
        implements Serializable {
    private static final Pattern DECIMAL = Pattern.compile("decimal(?:\\((\\d{1,2})\\s*,\\s*(\\d{1,2})\\))?");

    static Columns read(Settings settings, List<DerivedField> derived, Table table, ZoneId zone) {
        Declarations found = new Declarations(zone);
        found.jsonFields.addAll(settings.get(Key.JSON_FIELDS).names());
        found.columns(settings.get(Key.OUTPUT_SCHEMA).items(), "");
        settings.get(Key.DEFAULT_TYPE).members().forEach((path, type) -> found.type(type, path));
        if (!settings.get(Key.SCHEMA_FILTERING).flag(true)) {
            found.closed.clear();
        }
        Set<String> kept = new HashSet<>();
        for (DerivedField field : derived) {
            field.type().ifPresent(type -> found.types.putIfAbsent(field.name(), type));
            kept.add(field.name());
        }
        // A filter must not take away what the commit goes by.
        table.keys().forEach(key -> kept.add(key.text()));
        table.order().forEach(field -> kept.add(field.text()));
        if (table.timeField() != null) {
            String path = table.timeField().path().text();
            TimeFormat time = table.timeField().format();
            kept.add(path);
            if (time.kind() == TimeFormat.Kind.PATTERN && !Type.isNumber(found.types.get(path))) {
                found.formats.putIfAbsent(path, new ValueFormat(time.pattern(), time.zone()));
            }
        }

        Setting cleansing = settings.get(Key.CLEANSING).only("enabled", "pattern", "replacement", "nullable");
        boolean cleanse = cleansing.value().members().isEmpty()
                ? settings.get(Key.ENABLE_CLEANSING).flag(false)
                : cleansing.get("enabled").flag(true);
        Pattern pattern = cleansing.get("pattern").regex();
        return new Columns(
                derived,
                found.jsonFields.stream()
                        .map(path -> new FieldPath(path.replace("[]", "")))
                        .toList(),
                new DeclaredSchema(
                        found.types,
                        found.formats,
                        found.closed,
                        kept,
                        table.keys().stream().map(FieldPath::text).collect(Collectors.toSet()),
                        !cleanse ? null : pattern == null ? Pattern.compile("[\\s$@]") : pattern,
                        cleansing.value().get("replacement").text("_")));
    }

    /** Flattens DIL's nested schema into types by path. */
    private static final class Declarations {
        final Map<String, Type> types = new LinkedHashMap<>();
        final Set<String> closed = new HashSet<>();
        final Set<String> jsonFields = new LinkedHashSet<>();
        final Map<String, ValueFormat> formats = new LinkedHashMap<>();
        private final ZoneId zone;

        Declarations(ZoneId zone) {
            this.zone = zone;
        }

        void columns(List<Setting> columns, String parent) {
            if (!columns.isEmpty()) {
                closed.add(parent);
            }
            for (Setting column : columns) {
                String name = column.get("columnName").required("Name the column.");
                type(column.get("dataType"), parent.isEmpty() ? name : parent + "." + name);
            }
        }

        /** A type is a word, a union of one with "null", {"type": ...}, or {"dataType": ...} around that. */
        void type(Setting setting, String path) {
            if (setting.value().has("dataType")) {
                type(setting.get("dataType"), path);
                return;
            }
            Setting word = setting.value().isObject() ? setting.get("type") : setting;
            if (word.value().isObject()) {
                type(word, path);
                return;
            }
            List<String> union = word.value().isArray() ? word.names() : List.of(word.required("Give the type."));
            List<String> kinds = union.stream()
                    .map(kind -> kind.toLowerCase(Locale.ROOT))
                    .filter(kind -> !kind.equals("null"))
                    .toList();
            String kind = kinds.size() > 1 ? "string" : kinds.isEmpty() ? "" : kinds.get(0);
            switch (kind) {
                case "" -> {}
                case "record", "object" -> {
                    types.put(path, Type.Struct.EMPTY);
                    columns(setting.get("values").items(), path);
                }
                case "array" -> {
                    types.put(path, new Type.Array(Scalar.STRING));
                    if (setting.get("items").isSet()) {
                        type(setting.get("items"), path + "[]");
                    }
                }
                case "map" -> {
                    types.put(path, Scalar.STRING);
                    jsonFields.add(path);
                }
                default -> {
                    types.put(path, scalar(kind, word));
                    format(setting.get("format"), path);
                }
            }
        }

        /** JSON Schema's own formats, such as date-time and int64, say nothing that the type does not. */
        private void format(Setting format, String path) {
            Type type = types.get(path);
            if (!format.value().isText()
                    || format.text("").matches("(?i)|date|date-?time|iso|epoch?.*|u?int\\d*|float|double|decimal")) {
                return;
            }
            if (type == Scalar.DATE || type == Scalar.TIMESTAMP) {
                boolean counted = format.text("").equalsIgnoreCase(ValueFormat.SPREADSHEET);
                formats.put(
                        path,
                        new ValueFormat(
                                counted
                                        ? ValueFormat.SPREADSHEET
                                        : TimeFormat.ofPattern(format, zone).pattern(),
                                zone));
            } else if (Type.isNumber(type) && format.text("").matches("[^#]*#[^#]*")) {
                formats.put(path, new ValueFormat(format.text(""), zone));
            } else if (Type.isNumber(type)) {
                format.warn(
                        "is ignored. Write the text around a number with one # in its place, as in \"$#\" or \"# kg\".");
            }
        }

        private static Type scalar(String kind, Setting word) {
            Matcher decimal = DECIMAL.matcher(kind);
            if (decimal.matches()) {
                int precision = decimal.group(1) == null ? Type.DECIMAL_DIGITS : Integer.parseInt(decimal.group(1));
                int scale = decimal.group(2) == null ? 18 : Integer.parseInt(decimal.group(2));
                if (precision >= 1 && precision <= Type.DECIMAL_DIGITS && scale <= precision) {
                    return new Type.Decimal(precision, scale);
                }
            }
            return switch (kind) {
                case "string", "enum", "time" -> Scalar.STRING;
                case "int", "integer", "long", "bigint" -> Scalar.LONG;
                case "float", "double", "number" -> Scalar.DOUBLE;
                case "boolean" -> Scalar.BOOLEAN;
                case "date" -> Scalar.DATE;
                case "timestamp", "datetime" -> Scalar.TIMESTAMP;
                case "bytes", "binary" -> Scalar.BINARY;
                default -> {
                    word.fault("\"" + kind + "\" is not a type. Use string, long, double, decimal(38,2), boolean, date,"
                            + " timestamp, bytes, record, array or map.");
                    yield Scalar.STRING;
                }
            };
        }
    }
}
