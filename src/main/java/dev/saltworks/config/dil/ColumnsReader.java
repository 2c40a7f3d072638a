package dev.saltworks.config.dil;

import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueFormat;
import dev.saltworks.spec.Columns;
import dev.saltworks.spec.DerivedField;
import dev.saltworks.spec.TimeFormat;
import dev.saltworks.spec.WriteSpec;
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

/** Reads the declared types, the JSON fields and the cleansing of names. */
final class ColumnsReader {
    private static final Pattern DECIMAL = Pattern.compile("decimal(?:\\((\\d{1,2})\\s*,\\s*(\\d{1,2})\\))?");

    private ColumnsReader() {}

    static Columns read(JobProperties settings, List<DerivedField> derived, WriteSpec write, ZoneId zone) {
        Declarations found = new Declarations(zone);
        found.jsonFields.addAll(settings.get(Property.JSON_FIELDS).names());
        found.columns(settings.get(Property.OUTPUT_SCHEMA).items(), "");
        settings.get(Property.DEFAULT_TYPE).members().forEach((path, type) -> found.type(type, path));
        if (!settings.get(Property.SCHEMA_FILTERING).flag(true)) {
            found.closed.clear();
        }
        Set<String> kept = new HashSet<>();
        for (DerivedField field : derived) {
            field.type().ifPresent(type -> found.types.putIfAbsent(field.name(), type));
            kept.add(field.name());
        }
        // Schema filtering must not drop the key, version and time fields, which the write needs.
        write.keys().forEach(key -> kept.add(key.text()));
        write.order().forEach(field -> kept.add(field.text()));
        if (write.timeField() != null) {
            String path = write.timeField().path().text();
            TimeFormat time = write.timeField().format();
            kept.add(path);
            if (time.kind() == TimeFormat.Kind.PATTERN && !Type.isNumber(found.types.get(path))) {
                found.formats.putIfAbsent(path, new ValueFormat(time.pattern(), time.zone()));
            }
        }

        ConfigValue cleansing = settings.get(Property.CLEANSING).only("enabled", "pattern", "replacement", "nullable");
        boolean cleanse = cleansing.value().members().isEmpty()
                ? settings.get(Property.ENABLE_CLEANSING).flag(false)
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
                        write.keys().stream().map(FieldPath::text).collect(Collectors.toSet()),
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

        void columns(List<ConfigValue> columns, String parent) {
            if (!columns.isEmpty()) {
                closed.add(parent);
            }
            for (ConfigValue column : columns) {
                String name = column.get("columnName").required("Name the column.");
                type(column.get("dataType"), parent.isEmpty() ? name : parent + "." + name);
            }
        }

        /** A type is a word, a union of one with "null", {"type": ...}, or {"dataType": ...} around that. */
        void type(ConfigValue setting, String path) {
            if (setting.value().has("dataType")) {
                type(setting.get("dataType"), path);
                return;
            }
            ConfigValue word = setting.value().isObject() ? setting.get("type") : setting;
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
                    types.put(path, new Type.Array(Type.Scalar.STRING));
                    if (setting.get("items").isSet()) {
                        type(setting.get("items"), path + "[]");
                    }
                }
                case "map" -> {
                    types.put(path, Type.Scalar.STRING);
                    jsonFields.add(path);
                }
                default -> {
                    types.put(path, scalar(kind, word));
                    format(setting.get("format"), path);
                }
            }
        }

        /** JSON Schema's own formats, such as date-time and int64, say nothing that the type does not. */
        private void format(ConfigValue format, String path) {
            Type type = types.get(path);
            if (!format.value().isText()
                    || format.text("").matches("(?i)|date|date-?time|iso|epoch?.*|u?int\\d*|float|double|decimal")) {
                return;
            }
            if (type == Type.Scalar.DATE || type == Type.Scalar.TIMESTAMP) {
                boolean counted = format.text("").equalsIgnoreCase(ValueFormat.SPREADSHEET);
                formats.put(
                        path,
                        new ValueFormat(
                                counted
                                        ? ValueFormat.SPREADSHEET
                                        : TimeReader.ofPattern(format, zone).pattern(),
                                zone));
            } else if (Type.isNumber(type) && format.text("").matches("[^#]*#[^#]*")) {
                formats.put(path, new ValueFormat(format.text(""), zone));
            } else if (Type.isNumber(type)) {
                format.warn(
                        "is ignored. Write the text around a number with one # in its place, as in \"$#\" or \"# kg\".");
            }
        }

        private static Type scalar(String kind, ConfigValue word) {
            Matcher decimal = DECIMAL.matcher(kind);
            if (decimal.matches()) {
                int precision = decimal.group(1) == null ? Type.DECIMAL_DIGITS : Integer.parseInt(decimal.group(1));
                int scale = decimal.group(2) == null ? 18 : Integer.parseInt(decimal.group(2));
                if (precision >= 1 && precision <= Type.DECIMAL_DIGITS && scale <= precision) {
                    return new Type.Decimal(precision, scale);
                }
            }
            return switch (kind) {
                case "string", "enum", "time" -> Type.Scalar.STRING;
                case "int", "integer", "long", "bigint" -> Type.Scalar.LONG;
                case "float", "double", "number" -> Type.Scalar.DOUBLE;
                case "boolean" -> Type.Scalar.BOOLEAN;
                case "date" -> Type.Scalar.DATE;
                case "timestamp", "datetime" -> Type.Scalar.TIMESTAMP;
                case "bytes", "binary" -> Type.Scalar.BINARY;
                default -> {
                    word.fault("\"" + kind + "\" is not a type. Use string, long, double, decimal(38,2), boolean, date,"
                            + " timestamp, bytes, record, array or map.");
                    yield Type.Scalar.STRING;
                }
            };
        }
    }
}
