package dev.saltworks.skew;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.saltworks.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One side of a join, with its columns renamed so that they cannot clash with the other side's or the salt's.
 *
 * @param names the original column names, in order
 * @param keyAt the positions of the join columns
 * @param keys the join columns, cast to the types that both sides share
 */
record JoinSide(String prefix, Dataset<Row> rows, List<String> names, List<Integer> keyAt, List<Column> keys) {
    /** Both sides, the left first. */
    static List<JoinSide> of(Dataset<Row> left, Dataset<Row> right, List<String> on) {
        List<Integer> leftAt = on.stream().map(name -> find(left, name, "left")).toList();
        List<Integer> rightAt =
                on.stream().map(name -> find(right, name, "right")).toList();
        if (on.isEmpty() || Set.copyOf(leftAt).size() < on.size()) {
            throw new RefusedException("on: must name at least one column, and each once.");
        }
        List<DataType> types = IntStream.range(0, on.size())
                .mapToObj(i -> shared(
                        on.get(i),
                        left.sparkSession(),
                        left.schema().fields()[leftAt.get(i)].dataType(),
                        right.schema().fields()[rightAt.get(i)].dataType()))
                .toList();
        return List.of(side("l", left, leftAt, types), side("r", right, rightAt, types));
    }

    private static int find(Dataset<Row> rows, String name, String side) {
        String[] columns = rows.columns();
        return IntStream.range(0, columns.length)
                .filter(i -> columns[i].equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new RefusedException("on: the " + side + " side has no column \"" + name
                        + "\". Name one of: " + String.join(", ", columns) + "."));
    }

    /** Refuses text against a number, since Spark's cast would turn some keys into null and silently drop rows. */
    private static DataType shared(String name, SparkSession spark, DataType left, DataType right) {
        if (left.catalogString().equals(right.catalogString())) {
            return left;
        }
        if (left instanceof NumericType && right instanceof NumericType) {
            return spark.emptyDataFrame()
                    .select(functions.coalesce(lit(null).cast(left), lit(null).cast(right)))
                    .schema()
                    .fields()[0]
                    .dataType();
        }
        throw new RefusedException("on: \"" + name + "\" is " + left.simpleString() + " on the left and "
                + right.simpleString() + " on the right. Cast one to the other's type first.");
    }

    private static JoinSide side(String prefix, Dataset<Row> rows, List<Integer> keyAt, List<DataType> types) {
        Dataset<Row> renamed = rows.toDF(IntStream.range(0, rows.columns().length)
                .mapToObj(i -> prefix + i)
                .toArray(String[]::new));
        List<Column> keys = new ArrayList<>();
        for (int i = 0; i < keyAt.size(); i++) {
            renamed = renamed.withColumn(
                    prefix + "key" + i, col(prefix + keyAt.get(i)).cast(types.get(i)));
            keys.add(col(prefix + "key" + i));
        }
        return new JoinSide(prefix, renamed, List.of(rows.columns()), keyAt, keys);
    }

    JoinSide with(Dataset<Row> other) {
        return new JoinSide(prefix, other, names, keyAt, keys);
    }

    /** The distinct keys, without other columns. */
    JoinSide distinctKeys() {
        return new JoinSide(prefix, rows.select(keysAnd()).distinct(), List.of(), List.of(), keys);
    }

    Column[] keysAnd(Column... more) {
        return Stream.concat(keys.stream(), Stream.of(more)).toArray(Column[]::new);
    }

    StructType keySchema() {
        return rows.select(keysAnd()).schema();
    }

    /** One of the columns that salting adds. */
    Column own(String name) {
        return col(prefix + name);
    }

    Column key(int i) {
        return col(prefix + keyAt.get(i));
    }

    /** The columns that are not joined on, under their own names. */
    Stream<Column> rest() {
        return IntStream.range(0, names.size())
                .filter(i -> !keyAt.contains(i))
                .mapToObj(i -> col(prefix + i).as(names.get(i)));
    }

    Column matches(JoinSide other) {
        return IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).equalTo(other.keys.get(i)))
                .reduce(Column::and)
                .orElseThrow();
    }

    /** Left-joins a small table whose key columns are {@code hot0}, {@code hot1} and so on. */
    Dataset<Row> lookUp(Dataset<Row> table) {
        Column same = IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).eqNullSafe(col("hot" + i)))
                .reduce(Column::and)
                .orElseThrow();
        return rows.join(functions.broadcast(table), same, "left")
                .drop(IntStream.range(0, keys.size()).mapToObj(i -> "hot" + i).toArray(String[]::new));
    }

    /** Builds the table for {@link #lookUp}: each hot key with additional values. */
    Dataset<Row> table(List<Row> hotKeys, StructType more, IntFunction<List<Object>> values) {
        StructType schema = new StructType();
        StructField[] fields = keySchema().fields();
        for (int i = 0; i < fields.length; i++) {
            schema = schema.add("hot" + i, fields[i].dataType());
        }
        for (StructField field : more.fields()) {
            schema = schema.add(field);
        }
        List<Row> table = IntStream.range(0, hotKeys.size())
                .mapToObj(n -> RowFactory.create(Stream.concat(
                                IntStream.range(0, fields.length).mapToObj(hotKeys.get(n)::get),
                                values.apply(n).stream())
                        .toArray()))
                .toList();
        return rows.sparkSession().createDataFrame(table, schema);
    }
}
