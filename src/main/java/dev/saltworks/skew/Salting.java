package dev.saltworks.skew;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Splits each hot key into a grid with one salt per cell (fragment and replicate). Each left row is assigned to one
 * grid row and copied to all its cells, and each right row likewise to one grid column. So each pair of a left and a
 * right row meets in exactly one cell.
 */
final class Salting {
    static final int NO_SALT = -1;
    static final String SALT = "salt";
    /** True for the rows of a hot key that both sides have. */
    static final String MATCHED = "matched";

    /** Cells this much smaller than a partition can be packed evenly. */
    private static final int CELLS_A_PARTITION = 4;

    private final List<Row> hotKeys;
    private final int partitions;
    private final List<Grid> grids = new ArrayList<>();
    private final long[] before;
    private final double[] after;

    private record Grid(
            int key, long leftRows, long rightRows, boolean matched, int height, int width, List<Integer> salts) {
        double weight() {
            return (double) leftRows / height + (double) rightRows / width;
        }
    }

    Salting(List<Row> hotKeys, Census left, Census right, int partitions) {
        this.hotKeys = hotKeys;
        this.partitions = partitions;
        this.before = IntStream.range(0, partitions)
                .mapToLong(i -> left.plain()[i] + right.plain()[i])
                .toArray();
        this.after = IntStream.range(0, partitions)
                .mapToDouble(i -> (double) (left.cold()[i] + right.cold()[i]))
                .toArray();
        double cell = Math.max(1, (double) (left.total() + right.total()) / (CELLS_A_PARTITION * partitions));
        Map<Salted, Double> weights = new LinkedHashMap<>();
        for (int key = 0; key < hotKeys.size(); key++) {
            Grid grid = grid(key, left.hot()[key], right.hot()[key], cell);
            grids.add(grid);
            for (int i = 0; i < grid.height * grid.width; i++) {
                weights.put(new Salted(key, i), grid.weight());
            }
        }
        WeightedPartitioner placement = new WeightedPartitioner(weights, partitions, partitions);
        for (Grid grid : grids) {
            int seed = (left.hot()[grid.key] > 0 ? left : right).seeds()[grid.key];
            int[] next = new int[partitions];
            for (int i = 0; i < grid.height * grid.width; i++) {
                int partition = placement.getPartition(new Salted(grid.key, i));
                while (partitionOf(seed, next[partition]) != partition) {
                    next[partition]++;
                }
                grid.salts.add(next[partition]++);
                after[partition] += grid.weight();
            }
        }
    }

    /** A key that is null, or on one side only, matches nothing. Its rows are spread out, but never copied. */
    private Grid grid(int key, long leftRows, long rightRows, double cell) {
        boolean matched = leftRows > 0 && rightRows > 0 && !hotKeys.get(key).anyNull();
        if (!matched) {
            return new Grid(
                    key,
                    leftRows + rightRows,
                    0,
                    false,
                    (int) Math.max(1, Math.ceil((leftRows + rightRows) / cell)),
                    1,
                    new ArrayList<>());
        }
        double height = Math.ceil(leftRows / cell);
        double width = Math.ceil(rightRows / cell);
        // Each additional cell means more copied rows, so the grid's size is capped.
        double excess = Math.min(height, width) == 1
                ? 1
                : Math.sqrt(Math.max(1, height * width / (CELLS_A_PARTITION * partitions)));
        return new Grid(
                key,
                leftRows,
                rightRows,
                true,
                (int) Math.ceil(height / excess),
                (int) Math.ceil(width / excess),
                new ArrayList<>());
    }

    /** Mirrors Spark's hash partitioning. A mismatch would only unbalance the partitions, never lose a row. */
    private int partitionOf(int seed, int salt) {
        byte[] bytes = ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(salt)
                .array();
        return Math.floorMod(MurmurHash3.hash32x86(bytes, 0, bytes.length, seed), partitions);
    }

    /** Adds the salt column to a side, and repartitions it. */
    JoinSide salted(JoinSide side, boolean isLeft) {
        String prefix = side.prefix();
        List<List<List<Integer>>> fragments =
                grids.stream().map(grid -> fragments(grid, isLeft)).toList();
        StructType more = new StructType()
                .add("n", DataTypes.IntegerType)
                .add(prefix + MATCHED, DataTypes.BooleanType)
                .add("fragments", DataTypes.createArrayType(DataTypes.createArrayType(DataTypes.IntegerType)));
        Dataset<Row> table = side.table(
                hotKeys,
                more,
                n -> List.of(
                        n,
                        grids.get(n).matched,
                        fragments.get(n).stream().map(List::toArray).toArray()));
        Dataset<Row> rows = side.rows();
        Column turn = lit(0);
        if (fragments.stream().anyMatch(each -> each.size() > 1)) {
            rows = numbered(side);
            turn = col("turn");
        }
        Column salts = col("fragments")
                .apply(functions.pmod(turn, functions.size(col("fragments"))).cast("int"));
        return side.with(side.with(rows)
                .lookUp(table)
                .withColumn(
                        prefix + SALT,
                        functions.explode(
                                functions.when(col("n").isNotNull(), salts).otherwise(functions.array(lit(NO_SALT)))))
                .drop("n", "turn", "fragments")
                .repartition(partitions, side.keysAnd(side.own(SALT))));
    }

    /** For each fragment of a side, the salts that its rows are copied to. */
    private static List<List<Integer>> fragments(Grid grid, boolean isLeft) {
        if (isLeft || !grid.matched) {
            return IntStream.range(0, grid.height)
                    .mapToObj(i -> grid.salts.subList(i * grid.width, (i + 1) * grid.width))
                    .toList();
        }
        return IntStream.range(0, grid.width)
                .mapToObj(j -> IntStream.range(0, grid.height)
                        .mapToObj(i -> grid.salts.get(i * grid.width + j))
                        .toList())
                .toList();
    }

    /**
     * Numbers the rows for round-robin assignment to fragments. A row hash would send duplicates to one fragment, and a
     * plain position can differ when a task is retried. A position among rows sorted by content avoids both.
     */
    private static Dataset<Row> numbered(JoinSide side) {
        Column[] content = Stream.of(side.rows().schema().fields())
                .map(field -> field.dataType().catalogString().matches(".*\\b(map<|variant).*")
                        ? functions.to_json(functions.struct(col(field.name())))
                        : col(field.name()))
                .toArray(Column[]::new);
        Column key = functions.hash(side.keysAnd()).cast("long");
        // A sort prefix that keeps a key's rows together and rarely ties, which makes Spark's sort fast.
        Column first = functions
                .shiftleft(key, Integer.SIZE)
                .plus(functions.hash(content).cast("long").bitwiseAND(0xFFFFFFFFL));
        return side.rows()
                .sortWithinPartitions(
                        Stream.concat(Stream.of(first), Stream.of(content)).toArray(Column[]::new))
                .withColumn(
                        "turn",
                        functions
                                .monotonically_increasing_id()
                                .bitwiseAND((1L << 33) - 1)
                                .plus(functions.spark_partition_id()));
    }

    PartitionStats before() {
        return PartitionStats.of(LongStream.of(before).boxed().toList());
    }

    PartitionStats after() {
        return PartitionStats.of(Arrays.stream(after).mapToObj(Math::round).toList());
    }

    /** The keys that were split, heaviest first. */
    List<SkewJoin.HotKey> cut() {
        return grids.stream()
                .filter(grid -> grid.salts.size() > 1)
                .sorted(Comparator.comparingLong(grid -> -grid.leftRows - grid.rightRows))
                .map(grid ->
                        new SkewJoin.HotKey(hotKeys.get(grid.key), grid.leftRows + grid.rightRows, grid.salts.size()))
                .toList();
    }
}
