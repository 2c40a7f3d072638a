package dev.saltworks.schema;

import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Whether one {@link DeltaSchema} may follow another in a dataset. Columns may be added at any depth, and a number may
 * take another type if one of the two holds every value of the other. Order and the case of names do not matter.
 *
 * @param schema the columns of both, each with the wider type; where they conflict, the earlier's
 * @param faults the columns that are missing or conflict, as messages
 */
public record SchemaCompatibility(Json schema, List<String> faults) {
    /** The most decimal digits that each type of whole numbers can have. */
    private static final Map<String, Integer> DIGITS = Map.of("byte", 3, "short", 5, "integer", 10, "long", 19);

    public static SchemaCompatibility of(Json earlier, Json later) {
        List<String> faults = new ArrayList<>();
        return new SchemaCompatibility(new Merger(faults, true).struct(earlier, later, ""), faults);
    }

    /** The first schema as it is, with the fields that only the other has. */
    public static Json extended(Json first, Json other) {
        return new Merger(new ArrayList<>(), false).struct(first, other, "");
    }

    private static boolean holds(String wide, String narrow) {
        Integer digits = DIGITS.get(narrow);
        if (wide.startsWith("decimal(") && Type.parse(wide) instanceof Type.Decimal decimal) {
            int whole = decimal.precision() - decimal.scale();
            return (narrow.startsWith("decimal(") && Type.parse(narrow) instanceof Type.Decimal other)
                    ? decimal.scale() >= other.scale() && whole >= other.precision() - other.scale()
                    : digits != null && whole >= digits;
        }
        if (wide.equals("double")) {
            return narrow.equals("float") || (digits != null && digits <= Values.DOUBLE_DIGITS);
        }
        return digits != null && DIGITS.getOrDefault(wide, 0) >= digits;
    }

    private record Merger(List<String> faults, boolean widens) {
        Json struct(Json earlier, Json later, String prefix) {
            Map<String, Json> unmatched = new LinkedHashMap<>();
            later.get("fields")
                    .items()
                    .forEach(field -> unmatched.put(field.get("name").text().toLowerCase(Locale.ROOT), field));
            List<Json> fields = new ArrayList<>();
            for (Json field : earlier.get("fields").items()) {
                String name = field.get("name").text();
                Json other = unmatched.remove(name.toLowerCase(Locale.ROOT));
                if (other == null) {
                    faults.add("\"" + prefix + name + "\" is missing");
                }
                fields.add(other == null ? field : merged(field, other, "type", prefix + name));
            }
            fields.addAll(unmatched.values());
            return DeltaSchema.struct(
                    fields.stream().map(field -> field.with("nullable", true)).toList());
        }

        /** The earlier object, with the type in one of its members merged. */
        private Json merged(Json earlier, Json later, String member, String path) {
            return earlier.with(member, type(earlier.get(member), later.get(member), path));
        }

        private Json type(Json earlier, Json later, String path) {
            if (earlier.has("fields") && later.has("fields")) {
                return struct(earlier, later, path + ".");
            }
            if (earlier.has("elementType") && later.has("elementType")) {
                return merged(earlier, later, "elementType", path + "[]").with("containsNull", true);
            }
            if (earlier.has("keyType") && later.has("keyType")) {
                return merged(merged(earlier, later, "keyType", path + ".key"), later, "valueType", path + ".value")
                        .with("valueContainsNull", true);
            }
            if (earlier.equals(later) || holds(earlier.text(), later.text())) {
                return earlier;
            }
            if (holds(later.text(), earlier.text())) {
                return widens ? later : earlier;
            }
            faults.add("\"" + path + "\" was " + DeltaSchema.sql(earlier) + " and is now " + DeltaSchema.sql(later));
            return earlier;
        }
    }
}
