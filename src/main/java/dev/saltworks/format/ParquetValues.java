package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import dev.saltworks.schema.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns Parquet's rows into plain values, keeping their decimals, dates and timestamps. */
record ParquetValues(BodySizeLimiter limiter) {
    private static final int VALUE_BYTES = 16;
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;

    Map<String, Object> object(Group group, int depth) {
        Map<String, Object> members = new LinkedHashMap<>();
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            members.put(group.getType().getFieldName(field), field(group, field, depth + 1));
        }
        return members;
    }

    private @Nullable Object field(Group group, int field, int depth) {
        int count = group.getFieldRepetitionCount(field);
        if (group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
            return IntStream.range(0, count)
                    .mapToObj(index -> value(group, field, index, depth))
                    .toList();
        }
        return count == 0 ? null : value(group, field, 0, depth);
    }

    private @Nullable Object value(Group parent, int field, int index, int depth) {
        BodySizeLimiter.requireShallow(depth);
        limiter.decoded(VALUE_BYTES);
        Type type = parent.getType().getType(field);
        if (type.isPrimitive()) {
            return primitive(parent, field, index, type.asPrimitiveType());
        }
        Group group = parent.getGroup(field, index);
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (logical instanceof ListLogicalTypeAnnotation) {
            return wrapsItems(group.getType())
                    ? entries(group).map(item -> field(item, 0, depth + 1)).toList()
                    : field(group, 0, depth + 1);
        }
        if (logical instanceof MapLogicalTypeAnnotation) {
            Map<String, Object> members = new LinkedHashMap<>();
            entries(group)
                    .forEach(entry -> members.put(
                            Json.of(field(entry, 0, depth + 1)).text(),
                            entry.getType().getFieldCount() > 1 ? field(entry, 1, depth + 1) : null));
            return members;
        }
        return object(group, depth);
    }

    /** Older writers repeat the item itself. These are the format's own rules for telling the two layouts apart. */
    private static boolean wrapsItems(GroupType list) {
        Type repeated = list.getType(0);
        return !repeated.isPrimitive()
                && repeated.asGroupType().getFieldCount() == 1
                && !repeated.getName().equals("array")
                && !repeated.getName().equals(list.getName() + "_tuple");
    }

    private static Stream<Group> entries(Group group) {
        return IntStream.range(0, group.getFieldRepetitionCount(0)).mapToObj(index -> group.getGroup(0, index));
    }

    private Object primitive(Group group, int field, int index, PrimitiveType type) {
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        boolean unsigned = logical instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, index);
            case INT32 -> {
                int number = group.getInteger(field, index);
                yield whole(unsigned ? Integer.toUnsignedLong(number) : number, logical);
            }
            case INT64 -> {
                long number = group.getLong(field, index);
                yield unsigned && number < 0 ? new BigDecimal(Long.toUnsignedString(number)) : whole(number, logical);
            }
            case INT96 -> {
                ByteBuffer bytes = group.getInt96(field, index).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
                long nanos = bytes.getLong();
                yield Instant.EPOCH
                        .plus(bytes.getInt() - JULIAN_DAY_OF_1970, ChronoUnit.DAYS)
                        .plusNanos(nanos);
            }
            case FLOAT -> Values.ofDouble(Double.parseDouble(Float.toString(group.getFloat(field, index))));
            case DOUBLE -> Values.ofDouble(group.getDouble(field, index));
            case BINARY, FIXED_LEN_BYTE_ARRAY ->
                bytes(group.getBinary(field, index).getBytes(), logical);
        };
    }

    private static Object whole(long number, @Nullable LogicalTypeAnnotation logical) {
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return BigDecimal.valueOf(number, decimal.getScale());
        }
        if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            Instant instant = Instant.EPOCH.plus(
                    number, ChronoUnit.valueOf(timestamp.getUnit().name()));
            return timestamp.isAdjustedToUTC() ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        }
        if (logical instanceof TimeLogicalTypeAnnotation time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(
                    number, ChronoUnit.valueOf(time.getUnit().name())));
        }
        return logical instanceof DateLogicalTypeAnnotation ? LocalDate.ofEpochDay(number) : number;
    }

    private Object bytes(byte[] bytes, @Nullable LogicalTypeAnnotation logical) {
        limiter.decoded(bytes.length);
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return new BigDecimal(new BigInteger(bytes), decimal.getScale());
        }
        if (logical instanceof UUIDLogicalTypeAnnotation) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new UUID(halves.getLong(), halves.getLong()).toString();
        }
        boolean isText = logical instanceof StringLogicalTypeAnnotation
                || logical instanceof EnumLogicalTypeAnnotation
                || logical instanceof JsonLogicalTypeAnnotation;
        return isText ? new String(bytes, UTF_8) : bytes;
    }
}
