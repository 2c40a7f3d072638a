package dev.saltworks.schema;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.Type.Field;
import dev.saltworks.schema.Type.Scalar;
import dev.saltworks.schema.Type.Struct;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Between Spark's types and rows, and the types and plain values of this package. */
public final class SparkTypes {
    /** The column metadata that holds a renamed column's source name. It commits with the schema, so it cannot drift. */
    public static final String SOURCE = "saltworks.source";

    private static final Map<Scalar, DataType> SCALARS = Map.of(
            Scalar.BOOLEAN,
            DataTypes.BooleanType,
            Scalar.LONG,
            DataTypes.LongType,
            Scalar.DOUBLE,
            DataTypes.DoubleType,
            Scalar.STRING,
            DataTypes.StringType,
            Scalar.DATE,
            DataTypes.DateType,
            Scalar.TIMESTAMP,
            DataTypes.TimestampType,
            Scalar.TIMESTAMP_NTZ,
            DataTypes.TimestampNTZType,
            Scalar.BINARY,
            DataTypes.BinaryType);

    private SparkTypes() {}

    /** A table's schema: the columns, then the stamps. */
    public static StructType table(Struct columns) {
        StructType schema = (StructType) toSpark(columns);
        for (String stamp : MetadataColumns.ALL) {
            schema = schema.add(
                    stamp, stamp.equals(MetadataColumns.EXTRACTED) ? DataTypes.LongType : DataTypes.StringType);
        }
        return schema;
    }

    /** A schema from Spark's JSON form of it. */
    public static StructType fromJson(Json schema) {
        return (StructType) DataType.fromJson(schema.toString());
    }

    /** A table's columns without the stamps. */
    public static Struct columns(StructType table) {
        return struct(Stream.of(table.fields()).filter(field -> !MetadataColumns.ALL.contains(field.name())));
    }

    private static DataType toSpark(Type type) {
        if (type instanceof Struct struct) {
            List<StructField> fields = new ArrayList<>();
            for (Field field : struct.fields()) {
                Metadata metadata = field.name().equals(field.source())
                        ? Metadata.empty()
                        : new MetadataBuilder()
                                .putString(SOURCE, field.source())
                                .build();
                fields.add(new StructField(field.name(), toSpark(field.type()), true, metadata));
            }
            return new StructType(fields.toArray(StructField[]::new));
        }
        if (type instanceof Type.Array array) {
            return DataTypes.createArrayType(toSpark(array.element()), true);
        }
        return type instanceof Type.Decimal decimal
                ? DataTypes.createDecimalType(decimal.precision(), decimal.scale())
                : requireNonNull(SCALARS.get((Scalar) type));
    }

    private static Struct struct(Stream<StructField> fields) {
        return new Struct(fields.map(
                        field -> new Field(field.name(), source(field), fromSpark(field, field.dataType())))
                .toList());
    }

    private static String source(StructField field) {
        return field.metadata().contains(SOURCE) ? field.metadata().getString(SOURCE) : field.name();
    }

    private static Type fromSpark(StructField field, DataType type) {
        if (type instanceof StructType struct) {
            return struct(Stream.of(struct.fields()));
        }
        if (type instanceof ArrayType array) {
            return new Type.Array(fromSpark(field, array.elementType()));
        }
        if (type instanceof DecimalType decimal) {
            return new Type.Decimal(decimal.precision(), decimal.scale());
        }
        return SCALARS.entrySet().stream()
                .filter(scalar -> scalar.getValue().equals(type))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow(() -> new FailedException("Another tool gave the column \"" + field.name() + "\" the type "
                        + type.simpleString() + ", which an ingest does not write. Use bigint, double, decimal,"
                        + " string, boolean, date, timestamp or binary, or write to another asset."));
    }

    /** A row as plain values, under its columns' names. */
    public static Map<String, Object> plain(Row row) {
        return members(row, row.schema(), false, List.of());
    }

    /** A stored row as the record that it came from: under the source's names, and without the stamps. */
    public static Map<String, Object> record(Row row) {
        return members(row, row.schema(), true, MetadataColumns.ALL);
    }

    private static Map<String, Object> members(Row row, StructType schema, boolean asRecord, List<String> leftOut) {
        Map<String, Object> members = new LinkedHashMap<>();
        StructField[] fields = schema.fields();
        for (int i = 0; i < fields.length; i++) {
            StructField field = fields[i];
            if (!leftOut.contains(field.name())) {
                members.put(asRecord ? source(field) : field.name(), plain(row.get(i), field.dataType(), asRecord));
            }
        }
        return members;
    }

    private static @Nullable Object plain(@Nullable Object value, DataType type, boolean asRecord) {
        if (value instanceof Row row && type instanceof StructType struct) {
            return members(row, struct, asRecord, List.of());
        }
        if (value != null && type instanceof ArrayType array) {
            // Row converts Scala's collections, whose classes differ between Spark's Scala versions.
            return RowFactory.create(value).getList(0).stream()
                    .map(item -> plain(item, array.elementType(), asRecord))
                    .toList();
        }
        if (value != null && type instanceof MapType map) {
            Map<String, Object> members = new LinkedHashMap<>();
            RowFactory.create(value)
                    .getJavaMap(0)
                    .forEach((key, member) ->
                            members.put(String.valueOf(key), plain(member, map.valueType(), asRecord)));
            return members;
        }
        if (value instanceof Double number) {
            return Values.ofDouble(number);
        }
        if (value instanceof Float number) {
            return Values.ofDouble(Double.parseDouble(number.toString()));
        }
        if (value instanceof Number number && !(value instanceof BigDecimal)) {
            return number.longValue();
        }
        if (value instanceof java.sql.Timestamp timestamp) {
            return timestamp.toInstant();
        }
        return value instanceof java.sql.Date date ? date.toLocalDate() : value;
    }
}
