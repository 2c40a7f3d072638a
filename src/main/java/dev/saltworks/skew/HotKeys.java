package dev.saltworks.skew;

import static org.apache.spark.sql.functions.col;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds the hot key candidates. {@link Census} then counts their rows on each side. */
final class HotKeys {
    private static final double SAMPLE_ROWS = 200_000;
    private static final long SEED = 1;
    /** A key with less than this share of a partition's rows is spread well enough by its hash. */
    private static final double MIN_SHARE = 1.0 / 8;

    private HotKeys() {}

    /** The keys that are frequent in a sample of both sides. */
    static List<Row> sampled(List<JoinSide> sides, int partitions) {
        long total = sides.stream().mapToLong(side -> side.rows().count()).sum();
        double fraction = Math.min(1, SAMPLE_ROWS / Math.max(1, total));
        Column[] keys = sides.get(0).keysAnd();
        return sides.stream()
                .map(side -> side.rows().select(side.keysAnd()).sample(fraction, SEED))
                .reduce(Dataset::union)
                .orElseThrow()
                .groupBy(keys)
                .count()
                .where(col("count").geq(Math.max(2, MIN_SHARE * fraction * total / partitions)))
                .select(keys)
                .sort(keys)
                .collectAsList();
    }

    /** The keys that the user listed, cast to the types of the join columns. */
    static List<Row> given(JoinSide side, List<? extends List<?>> hotKeys) {
        StructField[] fields = side.keySchema().fields();
        StructType texts = new StructType(Stream.of(fields)
                .map(field -> DataTypes.createStructField(field.name(), DataTypes.StringType, true))
                .toArray(StructField[]::new));
        List<Row> rows = new ArrayList<>();
        for (List<?> key : hotKeys) {
            if (key.size() != fields.length) {
                throw new RefusedException("hotKeys: " + key + " does not have one value for each of the "
                        + fields.length + " columns of \"on\".");
            }
            rows.add(RowFactory.create(key.stream()
                    .map(part -> part == null ? null : Json.of(part).text())
                    .toArray()));
        }
        Column[] typed = Stream.of(fields)
                .map(field -> functions
                        .expr("try_cast(" + field.name() + " AS "
                                + field.dataType().sql() + ")")
                        .as(field.name()))
                .toArray(Column[]::new);
        Dataset<Row> keys =
                side.rows().sparkSession().createDataFrame(rows, texts).select(typed);
        List<Row> read = keys.collectAsList();
        for (int n = 0; n < rows.size(); n++) {
            for (int i = 0; i < fields.length; i++) {
                if (read.get(n).isNullAt(i) && !rows.get(n).isNullAt(i)) {
                    throw new RefusedException("hotKeys: " + hotKeys.get(n) + " does not fit a key of type "
                            + fields[i].dataType().simpleString() + ". Check the values and their order.");
                }
            }
        }
        return keys.distinct().sort(side.keysAnd()).collectAsList();
    }
}
