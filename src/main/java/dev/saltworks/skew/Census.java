package dev.saltworks.skew;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Exact row counts of one join side: per key for the hot key candidates, and per partition for the rest.
 *
 * @param seeds Spark's hash of each candidate, from which the partition of a salted key is computed
 * @param plain rows per partition in an unsalted join
 * @param cold rows of the other keys per partition in the salted join
 */
@SuppressWarnings("ArrayRecordComponent") // They are counters, and never compared.
record Census(long[] hot, int[] seeds, long[] plain, long[] cold) {
    static Census of(JoinSide side, List<Row> hotKeys, int partitions) {
        Dataset<Row> table = side.table(hotKeys, new StructType().add("n", DataTypes.IntegerType), List::of);
        Column seed = functions.when(col("n").isNotNull(), functions.hash(side.keysAnd()));
        Census census = new Census(
                new long[hotKeys.size()], new int[hotKeys.size()], new long[partitions], new long[partitions]);
        Column place = functions.pmod(functions.hash(side.keysAnd()), lit(partitions));
        Column saltedPlace = functions.pmod(functions.hash(side.keysAnd(lit(Salting.NO_SALT))), lit(partitions));
        for (Row group : side.lookUp(table)
                .groupBy(col("n"), seed, place, saltedPlace)
                .count()
                .collectAsList()) {
            long rows = group.getLong(4);
            census.plain[group.getInt(2)] += rows;
            if (group.isNullAt(0)) {
                census.cold[group.getInt(3)] += rows;
            } else {
                census.hot[group.getInt(0)] += rows;
                census.seeds[group.getInt(0)] = group.getInt(1);
            }
        }
        return census;
    }

    static Census empty(int hotKeys, int partitions) {
        return new Census(new long[hotKeys], new int[hotKeys], new long[partitions], new long[partitions]);
    }

    long total() {
        return LongStream.of(plain).sum();
    }
}
