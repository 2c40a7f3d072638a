package dev.saltworks.job;

import dev.saltworks.api.Json;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads {@code ms.parameters}. */
final class Parameters {
    private static final String[] TYPES = {
        "list",
        "primitive",
        "object",
        "jsonobject",
        "jsonarray",
        "watermark",
        "session",
        "pagestart",
        "pagesize",
        "pageno"
    };

    private Parameters() {}

    static List<Parameter> read(List<Setting> entries, ZoneId zone, Json firstCursor) {
        Map<String, Parameter> parameters = new LinkedHashMap<>();
        for (Setting entry : entries) {
            Parameter parameter = one(entry, zone, firstCursor);
            if (parameters.put(parameter.name(), parameter) != null
                    && !parameter.name().isEmpty()) {
                entry.fault("\"" + parameter.name() + "\" is defined twice. To send several values, give one"
                        + " parameter of type jsonarray.");
            }
        }
        return List.copyOf(parameters.values());
    }

    private static Parameter one(Setting entry, ZoneId zone, Json firstCursor) {
        entry.only("name", "type", "value", "watermark", "format", "pattern", "timezone");
        String name = entry.get("name").required("Give the parameter a name.");
        String type = entry.get("type").word("list", TYPES);
        Setting value = entry.get("value");
        return switch (type) {
            case "list" -> list(name, entry, value);
            case "object" ->
                new Parameter.Group(
                        name, read(value.value().isObject() ? List.of(value) : value.items(), zone, firstCursor));
            case "watermark" -> watermark(name, entry, zone);
            case "primitive", "jsonobject", "jsonarray" -> {
                if (value.value().isNull()) {
                    value.required("Give the parameter a value.");
                } else if (type.equals("jsonobject")) {
                    value.members();
                } else if (type.equals("jsonarray")) {
                    value.items();
                }
                yield new Parameter.Constant(name, value.value(), value.value());
            }
            default ->
                new Parameter.Paged(
                        name,
                        Parameter.Role.valueOf(type.toUpperCase(Locale.ROOT)),
                        type.equals("session") ? firstCursor : Json.NULL);
        };
    }

    private static Parameter list(String name, Setting entry, Setting value) {
        List<Json> values = value.value().isArray() ? value.value().items() : List.of(value.value());
        if (values.size() > 2 || value.value().isObject()) {
            value.fault("a list parameter takes one value, or [first run, later runs]. Add \"type\": \"json"
                    + (value.value().isObject() ? "object" : "array") + "\" to send it as it is.");
        }
        if (entry.value().has("pattern") && !entry.value().has("type")) {
            entry.fault("has a pattern but no type. Add \"type\": \"watermark\".");
        }
        Json first = Json.of(values.isEmpty() ? "" : values.get(0).text(""));
        return new Parameter.Constant(
                name, first, values.size() < 2 ? first : Json.of(values.get(1).text("")));
    }

    private static Parameter watermark(String name, Setting entry, ZoneId jobZone) {
        entry.get("value").required("Say which end of the window it is: low or high.");
        boolean high = entry.get("value").word("low", "low", "high").equals("high");
        ZoneId zone = entry.get("timezone").zone(jobZone);
        String implied = entry.value().has("pattern") ? "datetime" : "epoc-millis";
        TimeFormat format = switch (entry.get("format").word(implied, "datetime", "epoc-millis", "epoc-second")) {
            case "datetime" -> TimeFormat.ofPattern(entry.get("pattern"), zone);
            case "epoc-second" -> new TimeFormat(TimeFormat.Kind.SECONDS, "", zone);
            default -> new TimeFormat(TimeFormat.Kind.MILLIS, "", zone);
        };
        if (format.pattern().endsWith("Z'") && !zone.normalized().equals(ZoneOffset.UTC)) {
            entry.warn("the pattern says Z, for UTC, but the time is written in " + zone
                    + ". Add \"timezone\": \"UTC\" to the parameter.");
        }
        return new Parameter.Watermark(name, high, format);
    }
}
