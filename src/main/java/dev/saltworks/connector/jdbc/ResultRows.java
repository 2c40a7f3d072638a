package dev.saltworks.connector.jdbc;

import dev.saltworks.format.ArrayRecord;
import dev.saltworks.format.Body;
import dev.saltworks.format.Overflow;
import dev.saltworks.format.RecordBuffer;
import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.Type.Scalar;
import dev.saltworks.schema.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a result into records of plain values, and its SQL types into the columns'. */
final class ResultRows {
    /** What a value other than text or bytes is taken to need in memory. */
    private static final int VALUE_BYTES = 16;

    /** The digits of a second that Spark's times have. Finer ones are kept as text. */
    private static final int MICROS = 6;

    private final ResultSet rows;
    private final Map<String, Type> types = new LinkedHashMap<>();
    private final List<Getter> getters = new ArrayList<>();
    private long bytes;

    @FunctionalInterface
    private interface Getter {
        @Nullable
        Object get(ResultSet rows, int index) throws SQLException;
    }

    private record Mapping(Type type, Getter getter) {}

    ResultRows(ResultSet rows, JdbcOptions.Names names) throws SQLException {
        this.rows = rows;
        ResultSetMetaData metadata = rows.getMetaData();
        for (int index = 1; index <= metadata.getColumnCount(); index++) {
            String label = metadata.getColumnLabel(index);
            String name = ColumnNames.free(
                    switch (names) {
                        case NONE -> label;
                        case TOLOWER -> label.toLowerCase(Locale.ROOT);
                        case TOUPPER -> label.toUpperCase(Locale.ROOT);
                    },
                    types.keySet());
            Mapping mapping = mapping(metadata, index);
            types.put(name, mapping.type());
            getters.add(mapping.getter());
        }
    }

    Body read(Overflow.Factory overflows) throws SQLException {
        RecordBuffer records = new RecordBuffer(() -> bytes, () -> overflows.open(false));
        String[] names = types.keySet().toArray(String[]::new);
        boolean whole = false;
        try {
            while (rows.next()) {
                @Nullable Object[] values = new Object[names.length];
                for (int i = 0; i < names.length; i++) {
                    Object value = getters.get(i).get(rows, i + 1);
                    bytes += VALUE_BYTES
                            + (value instanceof String text
                                    ? text.length()
                                    : value instanceof byte[] content ? content.length : 0);
                    values[i] = value;
                }
                records.add(new ArrayRecord(names, values));
            }
            whole = true;
            return Body.typed(records, types);
        } finally {
            if (!whole) {
                records.close();
            }
        }
    }

    private static Mapping mapping(ResultSetMetaData metadata, int index) throws SQLException {
        String name = metadata.getColumnTypeName(index).toLowerCase(Locale.ROOT);
        Getter plain = (rows, at) -> plain(rows.getObject(at));
        Mapping text = new Mapping(Scalar.STRING, ResultSet::getString);
        // PostgreSQL's driver calls these a timestamp without a zone, and a double.
        int type = name.equals("timestamptz")
                ? Types.TIMESTAMP_WITH_TIMEZONE
                : name.equals("money") ? Types.OTHER : metadata.getColumnType(index);
        return switch (type) {
            case Types.BIT, Types.BOOLEAN ->
                metadata.getPrecision(index) > 1 && type == Types.BIT ? text : new Mapping(Scalar.BOOLEAN, plain);
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> new Mapping(Scalar.LONG, plain);
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> new Mapping(Scalar.DOUBLE, plain);
            case Types.NUMERIC, Types.DECIMAL ->
                new Mapping(decimal(metadata.getPrecision(index), metadata.getScale(index)), plain);
            case Types.DATE -> new Mapping(Scalar.DATE, time(LocalDate.class));
            case Types.TIMESTAMP ->
                new Mapping(
                        metadata.getScale(index) > MICROS ? Scalar.STRING : Scalar.TIMESTAMP_NTZ,
                        time(LocalDateTime.class));
            case Types.TIMESTAMP_WITH_TIMEZONE ->
                new Mapping(
                        metadata.getScale(index) > MICROS ? Scalar.STRING : Scalar.TIMESTAMP,
                        time(OffsetDateTime.class));
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                new Mapping(Scalar.BINARY, ResultSet::getBytes);
            case Types.ARRAY -> new Mapping(new Type.Array(element(name)), (rows, at) -> items(rows.getArray(at)));
            default -> text;
        };
    }

    /** A number without limits starts as a whole one, and takes the scale that its values have. */
    private static Type decimal(int precision, int scale) {
        boolean fits = precision >= 1 && precision <= Type.DECIMAL_DIGITS && scale >= 0 && scale <= precision;
        return fits ? new Type.Decimal(precision, scale) : new Type.Decimal(Type.DECIMAL_DIGITS, 0);
    }

    /** JDBC does not tell an array's type before it has a value; PostgreSQL's name does. */
    private static Type element(String array) {
        return switch (array) {
            case "_bool" -> Scalar.BOOLEAN;
            case "_int2", "_int4", "_int8" -> Scalar.LONG;
            case "_float4", "_float8" -> Scalar.DOUBLE;
            case "_numeric" -> decimal(0, 0);
            case "_date" -> Scalar.DATE;
            case "_timestamp" -> Scalar.TIMESTAMP_NTZ;
            case "_timestamptz" -> Scalar.TIMESTAMP;
            case "_bytea" -> Scalar.BINARY;
            default -> Scalar.STRING;
        };
    }

    private static @Nullable Object items(@Nullable Array array) throws SQLException {
        if (array == null) {
            return null;
        }
        List<@Nullable Object> items = new ArrayList<>();
        // Each row is an index and an item.
        try (ResultSet each = array.getResultSet()) {
            Getter getter = mapping(each.getMetaData(), 2).getter();
            while (each.next()) {
                items.add(getter.get(each, 2));
            }
        }
        return items;
    }

    /** Through java.time, which the JVM's zone does not touch. Infinity and the like stay the database's text. */
    private static Getter time(Class<? extends Temporal> kind) {
        return (rows, index) -> {
            Temporal time = rows.getObject(index, kind);
            if (time != null && (time.get(ChronoField.YEAR) < 1 || time.get(ChronoField.YEAR) > 9999)) {
                return rows.getString(index);
            }
            return time instanceof OffsetDateTime zoned ? zoned.toInstant() : time;
        };
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value == null || value instanceof Long || value instanceof BigDecimal || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Double || value instanceof Float) {
            return Values.ofDouble(value instanceof Double number ? number : Double.parseDouble(value.toString()));
        }
        return value instanceof BigInteger number ? new BigDecimal(number) : value.toString();
    }
}
