package dev.saltworks.schema;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Whether one schema may follow another in a dataset. Columns may be added at any depth, and a number may take another type if one of the two holds every value of the other. Order and the case of names do not matter.
 *
 * @param schema the columns of both, each with the wider type; where they conflict, the earlier's
 * @param faults the columns that are missing or conflict, for a person
 */
public record SchemaCompatibility(StructType schema, List<String> faults) {
    /** The most decimal digits that each type of whole numbers can have. */
    private static final Map<DataType, Integer> DIGITS =
            Map.of(DataTypes.ByteType, 3, DataTypes.ShortType, 5, DataTypes.IntegerType, 10, DataTypes.LongType, 19);

    private static final int DOUBLE_DIGITS = 15;

    public static SchemaCompatibility of(StructType earlier, StructType later) {
        List<String> faults = new ArrayList<>();
        return new SchemaCompatibility(new Walk(faults, true).struct(earlier, later, ""), faults);
    }

    /** The first schema as it is, with the fields that only the other has. */
    public static StructType extended(StructType first, StructType other) {
        return new Walk(new ArrayList<>(), false).struct(first, other, "");
    }

    private static boolean holds(DataType wide, DataType narrow) {
        Integer digits = DIGITS.get(narrow);
        if (wide instanceof DecimalType decimal) {
            int whole = decimal.precision() - decimal.scale();
            return narrow instanceof DecimalType other
                    ? decimal.scale() >= other.scale() && whole >= other.precision() - other.scale()
                    : digits != null && whole >= digits;
        }
        if (wide.equals(DataTypes.DoubleType)) {
            return narrow.equals(DataTypes.FloatType) || (digits != null && digits <= DOUBLE_DIGITS);
        }
        return digits != null && DIGITS.getOrDefault(wide, 0) >= digits;
    }

    private record Walk(List<String> faults, boolean widens) {
        StructType struct(StructType earlier, StructType later, String prefix) {
            Map<String, StructField> unmatched = new LinkedHashMap<>();
            Stream.of(later.fields())
                    .forEach(field -> unmatched.put(field.name().toLowerCase(Locale.ROOT), field));
            List<StructField> fields = new ArrayList<>();
            for (StructField field : earlier.fields()) {
                StructField other = unmatched.remove(field.name().toLowerCase(Locale.ROOT));
                if (other == null) {
                    faults.add("\"" + prefix + field.name() + "\" is missing");
                }
                DataType type = other == null
                        ? field.dataType()
                        : type(field.dataType(), other.dataType(), prefix + field.name());
                fields.add(new StructField(field.name(), type, true, field.metadata()));
            }
            unmatched
                    .values()
                    .forEach(field ->
                            fields.add(new StructField(field.name(), field.dataType(), true, field.metadata())));
            return new StructType(fields.toArray(StructField[]::new));
        }

        private DataType type(DataType earlier, DataType later, String path) {
            if (earlier instanceof StructType one && later instanceof StructType other) {
                return struct(one, other, path + ".");
            }
            if (earlier instanceof ArrayType one && later instanceof ArrayType other) {
                return DataTypes.createArrayType(type(one.elementType(), other.elementType(), path + "[]"), true);
            }
            if (earlier instanceof MapType one && later instanceof MapType other) {
                return DataTypes.createMapType(
                        type(one.keyType(), other.keyType(), path + ".key"),
                        type(one.valueType(), other.valueType(), path + ".value"),
                        true);
            }
            if (earlier.equals(later) || holds(earlier, later)) {
                return earlier;
            }
            if (holds(later, earlier)) {
                return widens ? later : earlier;
            }
            faults.add("\"" + path + "\" was " + earlier.simpleString() + " and is now " + later.simpleString());
            return earlier;
        }
    }
}
