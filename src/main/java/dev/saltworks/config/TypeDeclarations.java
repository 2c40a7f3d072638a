package dev.saltworks.config;

import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueFormat;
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

/** Gathers declared types by path, from words such as long and from DIL's nested schemas. */
public final class TypeDeclarations {
    private static final Pattern DECIMAL = Pattern.compile("decimal(?:\\((\\d{1,2})\\s*,\\s*(\\d{1,2})\\))?");

    public final Map<String, Type> types = new LinkedHashMap<>();
    public final Set<String> closed = new HashSet<>();
    public final Set<String> jsonFields = new LinkedHashSet<>();
    public final Map<String, ValueFormat> formats = new LinkedHashMap<>();
    private final ZoneId zone;

    public TypeDeclarations(ZoneId zone) {
        this.zone = zone;
    }

    public void columns(List<ConfigValue> columns, String parent) {
        if (!columns.isEmpty()) {
            closed.add(parent);
        }
        for (ConfigValue column : columns) {
            String name = column.get("columnName").required("Name the column.");
            type(column.get("dataType"), parent.isEmpty() ? name : parent + "." + name);
        }
    }

    /** A type is a word, a union of one with "null", {"type": ...}, or {"dataType": ...} around that. */
    public void type(ConfigValue setting, String path) {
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
