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
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Fits records into columns. A value goes in only if it would come out the same; any other is rescued by its path. */
public final class Fitter {
    private final Node root;
    private final ZoneId zone;

    /**
     * Prepares for one set of columns.
     *
     * @param lenient the paths where text may be read as the number, flag or time that it spells
     * @param zone for times that name none
     */
    public Fitter(Struct columns, Set<String> lenient, ZoneId zone) {
        this.root = new Node(columns, "", lenient);
        this.zone = zone;
    }

    /** The record's values in Spark's Java types, followed by some free cells. Misfits are put into the map. */
    public Object[] fit(Map<?, ?> record, int freeCells, Map<String, Object> rescued) {
        return cells(root, record, freeCells, "", rescued);
    }

    private Object[] cells(Node node, Map<?, ?> members, int freeCells, String path, Map<String, Object> rescued) {
        Object[] cells = new Object[node.children.size() + freeCells];
        members.forEach((name, value) -> {
            Integer index = node.indexes.get(name);
            if (index != null && value != null) {
                cells[index] = value(node.children.get(index), value, Declared.path(path, (String) name), rescued);
            }
        });
        return cells;
    }

    private @Nullable Object value(Node node, Object value, String path, Map<String, Object> rescued) {
        Object fitted = null;
        if (node.type instanceof Struct) {
            if (value instanceof Map<?, ?> members) {
                fitted = RowFactory.create(cells(node, members, 0, path, rescued));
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
            fitted = scalar(node.type, node.lenient ? spelt(node.type, value) : value);
        }
        if (fitted == null) {
            String free = path;
            while (rescued.putIfAbsent(free, value) != null) {
                free += "_"; // {"a.b": 1} and {"a": {"b": 2}} have one path.
            }
        }
        return fitted;
    }

    /** What the text spells in the column's type, or the value as it is. */
    private Object spelt(Type type, Object value) {
        Object read = null;
        if (value instanceof String text && type != Scalar.STRING) {
            if (type == Scalar.BOOLEAN) {
                read = text.matches("(?i)true|false") ? Boolean.valueOf(text) : null;
            } else if (type == Scalar.TIMESTAMP) {
                read = Times.parse(text.strip(), zone);
            } else if (type == Scalar.DATE) {
                Instant day = text.length() == 10 ? Times.parse(text, ZoneOffset.UTC) : null;
                read = day == null ? null : LocalDate.ofInstant(day, ZoneOffset.UTC);
            } else if (type == Scalar.BINARY) {
                read = text.length() % 4 == 0 && text.matches("[A-Za-z0-9+/]*={0,2}")
                        ? Base64.getDecoder().decode(text)
                        : null;
            } else {
                read = Values.number(text.strip());
            }
        } else if (value instanceof Long number && type == Scalar.TIMESTAMP) {
            read = Times.ofEpoch(number);
        } else if (value instanceof LocalDateTime time && type == Scalar.TIMESTAMP) {
            read = time.atZone(zone).toInstant();
        } else if (value instanceof Long number && type == Scalar.BOOLEAN && (number == 0 || number == 1)) {
            read = number == 1;
        }
        return read == null ? value : read;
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
        final boolean lenient;
        final List<Node> children = new ArrayList<>();
        final Map<Object, Integer> indexes = new HashMap<>();

        Node(Type type, String path, Set<String> lenientPaths) {
            this.type = type;
            this.lenient = lenientPaths.contains(path);
            if (type instanceof Struct struct) {
                for (Field field : struct.fields()) {
                    indexes.put(field.source(), children.size());
                    children.add(new Node(field.type(), Declared.path(path, field.source()), lenientPaths));
                }
            } else if (type instanceof Type.Array array) {
                children.add(new Node(array.element(), path + "[]", lenientPaths));
            }
        }
    }
}
