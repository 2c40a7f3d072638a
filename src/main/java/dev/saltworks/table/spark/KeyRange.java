package dev.saltworks.table.spark;

import dev.saltworks.staging.KeyBounds;
import dev.saltworks.write.ColumnPath;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** The bounds of a batch's keys, by which a MERGE passes over the files that can hold none of them. */
final class KeyRange {

    private KeyRange() {}

    /** Reads the bounds from the rows. A key that is null in some row has none. */
    static Map<ColumnPath, KeyBounds> of(Dataset<Row> rows, List<ColumnPath> keys) {
        Row found = rows.select(keys.stream()
                        .map(Sql::column)
                        .flatMap(key -> Stream.of(functions.min(key), functions.max(key), functions.max(key.isNull())))
                        .toArray(Column[]::new))
                .first();
        Map<ColumnPath, KeyBounds> bounds = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            if (!found.isNullAt(3 * i) && !found.getBoolean(3 * i + 2)) {
                bounds.put(keys.get(i), new KeyBounds(found.get(3 * i), found.get(3 * i + 1)));
            }
        }
        return bounds;
    }

    /** SQL on the stored row t that every match satisfies, to be put before another condition. */
    static String sql(Map<ColumnPath, KeyBounds> bounds) {
        StringBuilder sql = new StringBuilder();
        bounds.forEach((key, range) -> {
            String low = literal(range.low() instanceof String text ? KeyBounds.start(text) : range.low());
            if (low != null) {
                sql.append(Sql.of(key, "t") + " >= " + low + " AND " + Sql.of(key, "t") + " <= " + literal(range.high())
                        + " AND ");
            }
        });
        return sql.toString();
    }

    /** Delta skips files for literals only. Null for a type whose statistics are not relied on. */
    private static @Nullable String literal(@Nullable Object value) {
        if (value instanceof String text) {
            return text.chars()
                    .mapToObj(unit -> String.format(Locale.ROOT, "\\u%04x", unit))
                    .collect(Collectors.joining("", "'", "'"));
        }
        if (value instanceof LocalDate date) {
            return "DATE '" + date + "'";
        }
        return value instanceof Long ? value + "L" : null;
    }
}
