package dev.saltworks.table.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.schema.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** How each column type lies in Parquet: as Spark writes it, with timestamps in microseconds. */
final class ParquetTypes {
    private static final int INT_DIGITS = 9;
    private static final int LONG_DIGITS = 18;
    private static final long MICROS = 1_000_000;

    private ParquetTypes() {}

    static MessageType of(Type.Struct columns) {
        return new MessageType("spark_schema", fields(columns));
    }

    private static List<org.apache.parquet.schema.Type> fields(Type.Struct struct) {
        return struct.fields().stream()
                .map(field -> of(field.name(), field.type()))
                .toList();
    }

    private static org.apache.parquet.schema.Type of(String name, Type type) {
        if (type instanceof Type.Struct struct) {
            return new GroupType(org.apache.parquet.schema.Type.Repetition.OPTIONAL, name, fields(struct));
        }
        if (type instanceof Type.Array array) {
            return Types.optionalList().element(of("element", array.element())).named(name);
        }
        if (type instanceof Type.Decimal decimal) {
            Types.PrimitiveBuilder<PrimitiveType> stored = decimal.precision() > LONG_DIGITS
                    ? Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY).length(bytesOf(decimal))
                    : Types.optional(
                            decimal.precision() > INT_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32);
            return stored.as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()))
                    .named(name);
        }
        Types.PrimitiveBuilder<PrimitiveType> stored = switch ((Type.Scalar) type) {
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
            case LONG -> Types.optional(PrimitiveTypeName.INT64);
            case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
            case BINARY -> Types.optional(PrimitiveTypeName.BINARY);
            case STRING -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            case TIMESTAMP, TIMESTAMP_NTZ ->
                Types.optional(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                type == Type.Scalar.TIMESTAMP, LogicalTypeAnnotation.TimeUnit.MICROS));
        };
        return stored.named(name);
    }

    private static int bytesOf(Type.Decimal decimal) {
        return BigInteger.TEN.pow(decimal.precision()).bitLength() / Byte.SIZE + 1;
    }

    /** Writes a value that is not null to its column, at a repetition and a definition level. */
    static void write(Object value, Type type, ColumnWriter column, int repetition, int definition) {
        if (value instanceof String text) {
            column.write(Binary.fromConstantByteArray(text.getBytes(UTF_8)), repetition, definition);
        } else if (value instanceof Long number) {
            column.write(number.longValue(), repetition, definition);
        } else if (value instanceof Double number) {
            column.write(number.doubleValue(), repetition, definition);
        } else if (value instanceof Boolean flag) {
            column.write(flag.booleanValue(), repetition, definition);
        } else if (value instanceof Instant time) {
            column.write(micros(time), repetition, definition);
        } else if (value instanceof LocalDateTime time) {
            column.write(micros(time.toInstant(ZoneOffset.UTC)), repetition, definition);
        } else if (value instanceof LocalDate date) {
            column.write(Math.toIntExact(date.toEpochDay()), repetition, definition);
        } else if (value instanceof BigDecimal number) {
            write(number.unscaledValue(), (Type.Decimal) type, column, repetition, definition);
        } else {
            column.write(Binary.fromConstantByteArray((byte[]) value), repetition, definition);
        }
    }

    private static void write(
            BigInteger digits, Type.Decimal type, ColumnWriter column, int repetition, int definition) {
        if (type.precision() <= INT_DIGITS) {
            column.write(digits.intValueExact(), repetition, definition);
        } else if (type.precision() <= LONG_DIGITS) {
            column.write(digits.longValueExact(), repetition, definition);
        } else {
            byte[] shortest = digits.toByteArray();
            byte[] padded = new byte[bytesOf(type)];
            Arrays.fill(padded, (byte) (digits.signum() < 0 ? -1 : 0));
            System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
            column.write(Binary.fromConstantByteArray(padded), repetition, definition);
        }
    }

    private static long micros(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), MICROS), time.getNano() / 1000);
    }

    /** The present value of a column in Parquet's own class, as its statistics have them too. */
    static Object physical(ColumnReader column) {
        return switch (column.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> column.getBoolean();
            case INT32 -> column.getInteger();
            case INT64 -> column.getLong();
            case FLOAT -> column.getFloat();
            case DOUBLE -> column.getDouble();
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> column.getBinary();
        };
    }

    /** Turns such a value into a cell. It also knows the other ways in which Spark and delta-rs store a type. */
    static UnaryOperator<Object> decoder(Type type, PrimitiveType stored) {
        if (type instanceof Type.Decimal decimal
                && stored.getLogicalTypeAnnotation()
                        instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation digits
                && digits.getScale() == decimal.scale()) {
            return value -> value instanceof Binary bytes
                    ? new BigDecimal(new BigInteger(bytes.getBytes()), decimal.scale())
                    : BigDecimal.valueOf(((Number) value).longValue(), decimal.scale());
        }
        if (type == Type.Scalar.TIMESTAMP || type == Type.Scalar.TIMESTAMP_NTZ) {
            Function<Object, Instant> time = time(stored);
            return type == Type.Scalar.TIMESTAMP
                    ? time::apply
                    : value -> LocalDateTime.ofInstant(time.apply(value), ZoneOffset.UTC);
        }
        if (!(type instanceof Type.Scalar scalar)
                || of("", type).asPrimitiveType().getPrimitiveTypeName() != stored.getPrimitiveTypeName()) {
            throw unknownLayout(stored);
        }
        return switch (scalar) {
            case STRING -> value -> ((Binary) value).toStringUsingUTF8();
            case BINARY -> value -> ((Binary) value).getBytes();
            case DATE -> value -> LocalDate.ofEpochDay((Integer) value);
            case BOOLEAN, LONG, DOUBLE, TIMESTAMP, TIMESTAMP_NTZ -> value -> value;
        };
    }

    private static Function<Object, Instant> time(PrimitiveType stored) {
        if (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return value -> {
                ByteBuffer bytes = ((Binary) value).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
                long nanos = bytes.getLong();
                return LocalDate.EPOCH
                        .with(JulianFields.JULIAN_DAY, bytes.getInt())
                        .atStartOfDay(ZoneOffset.UTC)
                        .toInstant()
                        .plusNanos(nanos);
            };
        }
        if (!(stored.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time)) {
            throw unknownLayout(stored);
        }
        ChronoUnit unit = ChronoUnit.valueOf(time.getUnit().name());
        return value -> Instant.EPOCH.plus((Long) value, unit);
    }

    static NeedsSparkException unknownLayout(org.apache.parquet.schema.Type stored) {
        return new NeedsSparkException(
                "another tool stored \"" + stored.getName() + "\" in a Parquet layout that only Spark reads");
    }
}
