package dev.saltworks.skew;

import static org.apache.spark.sql.functions.lit;

import dev.saltworks.api.RefusedException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * A join that spreads its hot keys over all partitions. It gives the rows and columns of Spark's own join on the same column names.
 *
 * <pre>{@code
 * Dataset<Row> joined = SkewJoin.of(trades, prices, List.of("symbol")).how(JoinType.LEFT).join().rows();
 * }</pre>
 *
 * <p>{@link #join} reads the key columns to count them, so each side must give the same rows whenever it is read, as an asset does.
 */
public final class SkewJoin {
    private final JoinSide left;
    private final JoinSide right;
    private JoinType how = JoinType.INNER;
    private int partitions;
    private @Nullable List<Row> hotKeys;
    private @Nullable Side broadcast;

    public enum Side {
        LEFT,
        RIGHT
    }

    /**
     * A key that was split into fragments.
     *
     * @param rows on both sides together
     */
    public record HotKey(Row key, long rows, int fragments) {}

    /**
     * A join that is ready to run.
     *
     * @param before the rows that each partition of a plain join would read
     * @param after the same for this join, copies included; off by at most one row per fragment and input partition
     */
    public record Joined(Dataset<Row> rows, List<HotKey> hotKeys, PartitionStats before, PartitionStats after) {}

    private SkewJoin(List<JoinSide> sides) {
        this.left = sides.get(0);
        this.right = sides.get(1);
        SparkSession spark = left.rows().sparkSession();
        String configured = spark.conf().get("spark.sql.shuffle.partitions");
        this.partitions = configured.matches("\\d+")
                ? Integer.parseInt(configured)
                : spark.sparkContext().defaultParallelism();
    }

    /** An inner join, until {@link #how} says otherwise. */
    public static SkewJoin of(Dataset<Row> left, Dataset<Row> right, List<String> on) {
        return new SkewJoin(JoinSide.of(left, right, on));
    }

    public SkewJoin how(JoinType type) {
        how = type;
        return this;
    }

    /** The default is {@code spark.sql.shuffle.partitions}. */
    public SkewJoin partitions(int count) {
        if (count < 1) {
            throw new RefusedException("partitions: " + count + " is below 1. Give a number of partitions.");
        }
        partitions = count;
        return this;
    }

    /** Names the hot keys of either side, each with a value for every column, instead of finding them by a sample. */
    public SkewJoin hotKeys(List<? extends List<?>> keys) {
        hotKeys = HotKeys.given(left, keys);
        return this;
    }

    /** Sends one side whole to every executor, and salts and repartitions only the other. */
    public SkewJoin broadcast(Side small) {
        broadcast = small;
        return this;
    }

    public Joined join() {
        if (how.filters() && broadcast == Side.LEFT) {
            throw new RefusedException(
                    "broadcast: a semi or anti join cannot broadcast its left side. Broadcast the right, or neither.");
        }
        // A semi or anti join needs only the right side's distinct keys, which also removes that side's skew.
        JoinSide other = how.filters() ? right.distinctKeys() : right;
        List<JoinSide> salted =
                broadcast == null ? List.of(left, other) : List.of(broadcast == Side.LEFT ? other : left);
        List<Row> keys = hotKeys != null ? hotKeys : HotKeys.sampled(salted, partitions);
        Salting salting = new Salting(
                keys,
                Census.of(salted.get(0), keys, partitions),
                salted.size() == 2 ? Census.of(other, keys, partitions) : Census.empty(keys.size(), partitions),
                partitions);
        JoinSide first = salting.salted(salted.get(0), true);
        Dataset<Row> rows = broadcast == null
                ? fragmentAndReplicate(first, salting.salted(other, false))
                : broadcast == Side.RIGHT ? againstRight(first, other) : againstLeft(first);
        return new Joined(rows.select(output()), salting.cut(), salting.before(), salting.after());
    }

    private Dataset<Row> fragmentAndReplicate(JoinSide one, JoinSide other) {
        Dataset<Row> rows = one.rows()
                .join(
                        other.rows(),
                        one.matches(other).and(one.own(Salting.SALT).equalTo(other.own(Salting.SALT))),
                        how.sparkName());
        if (!how.keepsLeft() && !how.keepsRight()) {
            return rows;
        }
        // Drop a copy that found no partner in its own cell: the row is not unmatched, since it has matches in other
        // cells.
        Column matched = functions.coalesce(one.own(Salting.MATCHED), other.own(Salting.MATCHED), lit(false));
        return rows.where(functions
                .not(matched)
                .or(one.own(Salting.SALT)
                        .isNotNull()
                        .and(other.own(Salting.SALT).isNotNull())));
    }

    private Dataset<Row> againstRight(JoinSide large, JoinSide small) {
        Dataset<Row> rows = large.rows()
                .join(
                        functions.broadcast(small.rows()),
                        large.matches(small),
                        how.filters() ? how.sparkName() : how.keepsLeft() ? "left" : "inner");
        return how.keepsRight() ? rows.unionByName(unmatched(small, left), true) : rows;
    }

    private Dataset<Row> againstLeft(JoinSide large) {

        Dataset<Row> rows = large.rows()
                .join(functions.broadcast(left.rows()), large.matches(left), how.keepsRight() ? "left" : "inner");
        return how.keepsLeft() ? rows.unionByName(unmatched(left, right), true) : rows;
    }

    /** Unmatched broadcast rows need their own join, since each executor sees only part of the other side. */
    private static Dataset<Row> unmatched(JoinSide small, JoinSide large) {
        return small.rows().join(large.distinctKeys().rows(), small.matches(large), "anti");
    }

    private Column[] output() {
        Stream<Column> keys = IntStream.range(0, left.keys().size())
                .mapToObj(i -> how == JoinType.RIGHT
                        ? right.key(i).as(right.names().get(right.keyAt().get(i)))
                        : (how == JoinType.FULL ? functions.coalesce(left.key(i), right.key(i)) : left.key(i))
                                .as(left.names().get(left.keyAt().get(i))));
        return Stream.of(keys, left.rest(), how.filters() ? Stream.<Column>of() : right.rest())
                .flatMap(Function.identity())
                .toArray(Column[]::new);
    }
}
