package dev.saltworks.table.spark;

import dev.saltworks.table.TableRows;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The rows of a table or a query, brought to the driver. */
public record SparkRows(Dataset<Row> rows) implements TableRows {
    @Override
    public List<String> columns() {
        return List.of(rows.columns());
    }

    @Override
    public void forEach(long limit, Predicate<List<@Nullable Object>> action) {
        // Keep partitions small, since each is collected to the driver whole.
        rows.sparkSession().conf().set("spark.sql.files.maxPartitionBytes", "32m");
        Dataset<Row> distinctNames = rows.toDF(
                IntStream.range(0, rows.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new));
        Iterator<Row> each =
                (limit < Integer.MAX_VALUE ? distinctNames.limit((int) limit) : distinctNames).toLocalIterator();
        boolean goesOn = true;
        while (goesOn && each.hasNext()) {
            goesOn = action.test(new ArrayList<>(SparkTypes.plain(each.next()).values()));
        }
    }

    @Override
    public List<Map<String, Object>> distinct(List<String> names) {
        Column[] columns = Sql.named(names.toArray(String[]::new));
        return rows.select(columns).distinct().sort(columns).collectAsList().stream()
                .map(SparkTypes::plain)
                .toList();
    }
}
