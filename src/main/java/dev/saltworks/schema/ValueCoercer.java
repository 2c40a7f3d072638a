package dev.saltworks.schema;

import dev.saltworks.schema.Type.Field;
import dev.saltworks.schema.Type.Scalar;
import dev.saltworks.schema.Type.Struct;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts records to the columns' types. A value that would lose information is rescued under its path. */
public final class ValueCoercer {
    private final Node root;
    private final Function<Object[], Object> structs;

    /** For values that are to go in as they are. */
    public ValueCoercer(Struct columns, Function<Object[], Object> structs) {
        this(columns, DeclaredSchema.NOTHING, null, ZoneOffset.UTC, structs);
    }

    /**
     * For records whose text may spell a number, a flag or a time.
     *
     * @param csv null unless the records come from CSV
     * @param zone for times that name none
     * @param structs makes the writer's own kind of struct from its values
     */
    public ValueCoercer(
            Struct columns,
            DeclaredSchema declared,
            @Nullable CsvCellParser csv,
            ZoneId zone,
            Function<Object[], Object> structs) {
        this.structs = structs;
        this.root = new Node(columns, "", (path, type) -> new ValueReader(type, path, declared, csv, zone));
    }

    /**
     * The record's values in the columns' Java types, followed by {@code extraCells} empty cells. Values that do not
     * fit go into {@code rescued}.
     */
    public Object[] fit(Map<?, ?> record, int extraCells, Map<String, Object> rescued) {
        return cells(root, record, extraCells, "", rescued);
    }

    private Object[] cells(Node node, Map<?, ?> members, int extraCells, String path, Map<String, Object> rescued) {
        Object[] cells = new Object[node.children.size() + extraCells];
        members.forEach((name, value) -> {
            Integer index = node.indexes.get(name);
            if (index != null && value != null) {
                cells[index] =
                        value(node.children.get(index), value, DeclaredSchema.path(path, (String) name), rescued);
            }
        });
        return cells;
    }

    private @Nullable Object value(Node node, Object value, String path, Map<String, Object> rescued) {
        Object fitted = null;
        if (node.type instanceof Struct) {
            if (value instanceof Map<?, ?> members) {
                fitted = structs.apply(cells(node, members, 0, path, rescued));
            }
        } else if (node.type instanceof Type.Array) {
            if (value instanceof List<?> items) {
                Object[] elements = new Object[items.size()];
                for (int i = 0; i < elements.length; i++) {
                    Object item = items.get(i);
                    elements[i] = item == null ? null : value(node.children.get(0), item, path + "." + i, rescued);
                }
                fitted = elements;
            }
        } else {
            Object read = node.reader.read(value);
            fitted = scalar(node.type, read);
            if (fitted == null && node.type == Scalar.TIMESTAMP && read instanceof Instant time) {
                // The column keeps microseconds, so it gets the truncated time and the exact value is rescued.
                rescue(path, value, rescued);
                return time.truncatedTo(ChronoUnit.MICROS);
            }
        }
        if (fitted == null) {
            rescue(path, value, rescued);
        }
        return fitted;
    }

    private static void rescue(String path, Object value, Map<String, Object> rescued) {
        String free = path;
        while (rescued.putIfAbsent(free, value) != null) {
            free += "_"; // {"a.b": 1} and {"a": {"b": 2}} have one path.
        }
    }

    private static @Nullable Object scalar(Type type, Object value) {
        if (type instanceof Type.Decimal decimal) {
            return value instanceof Number number ? scaled(number, decimal.precision(), decimal.scale()) : null;
        }
        return switch ((Scalar) type) {
            case STRING -> Values.text(value);
            case LONG -> {
                if (value instanceof BigDecimal number) {
                    BigDecimal whole = scaled(number, 19, 0);
                    yield whole != null && whole.unscaledValue().bitLength() < Long.SIZE ? whole.longValue() : null;
                }
                yield value instanceof Long ? value : null;
            }
            case DOUBLE -> value instanceof Number number && Values.fitsDouble(number) ? number.doubleValue() : null;
            case BOOLEAN -> value instanceof Boolean ? value : null;
            case DATE -> value instanceof LocalDate ? value : null;
            case TIMESTAMP -> value instanceof Instant instant && Times.fitsTimestamp(instant) ? value : null;
            case TIMESTAMP_NTZ ->
                value instanceof LocalDateTime time && Times.fitsTimestamp(time.toInstant(ZoneOffset.UTC))
                        ? value
                        : null;
            case BINARY -> value instanceof byte[] ? value : null;
        };
    }

    private static @Nullable BigDecimal scaled(Number number, int precision, int scale) {
        BigDecimal given = Values.decimal(number);
        if (given.scale() == scale && given.precision() <= precision) {
            return given;
        }
        BigDecimal exact = given.stripTrailingZeros();
        boolean fits = exact.signum() == 0
                || (exact.scale() <= scale && (long) exact.precision() - exact.scale() <= precision - scale);
        return fits ? exact.setScale(scale, RoundingMode.UNNECESSARY) : null;
    }

    /** A type with its members indexed by source name. */
    private static final class Node {
        final Type type;
        final ValueReader reader;
        final List<Node> children = new ArrayList<>();
        final Map<Object, Integer> indexes = new HashMap<>();

        Node(Type type, String path, BiFunction<String, Type, ValueReader> readers) {
            this.type = type;
            this.reader = readers.apply(path, type);
            if (type instanceof Struct struct) {
                for (Field field : struct.fields()) {
                    indexes.put(field.source(), children.size());
                    children.add(new Node(field.type(), DeclaredSchema.path(path, field.source()), readers));
                }
            } else if (type instanceof Type.Array array) {
                children.add(new Node(array.element(), path + "[]", readers));
            }
        }
    }
}
