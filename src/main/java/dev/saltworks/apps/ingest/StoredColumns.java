package dev.saltworks.apps.ingest;

import dev.saltworks.api.FailedException;
import dev.saltworks.lake.DeltaTable;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.ObservedTypes;
import dev.saltworks.schema.SchemaEvolution;
import dev.saltworks.schema.SparkTypes;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueCoercer;
import dev.saltworks.settings.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** Brings a table's stored rows to the columns that a batch needs. */
final class StoredColumns {
    private StoredColumns() {}

    static ObservedTypes shapeOf(Dataset<Row> stored) {
        return stored.javaRDD()
                .aggregate(
                        new ObservedTypes(),
                        (observed, row) -> {
                            observed.add(SparkTypes.record(row));
                            return observed;
                        },
                        ObservedTypes::merge);
    }

    static void evolve(DeltaTable delta, SchemaEvolution.Result evolution, Consumer<String> warn) {
        Type.Struct columns = evolution.columns();
        StructType schema = SparkTypes.table(columns);
        Dataset<Row> stored = delta.read();
        List<String> present = List.of(stored.columns());
        if (evolution.widened().isEmpty()) {
            if (!SparkTypes.columns(stored.schema()).equals(columns) || !present.containsAll(MetadataColumns.ALL)) {
                delta.extend(schema);
            }
            return;
        }
        warn.accept("The table was rewritten to widen " + String.join(", ", evolution.widened()) + ".");

        delta.rewrite(delta.session()
                .createDataFrame(
                        stored.javaRDD().mapPartitions(partition -> {
                            ValueCoercer coercer = new ValueCoercer(columns);
                            return IteratorUtils.transformedIterator(partition, row -> {
                                Map<String, Object> misfits = new HashMap<>();
                                Object[] cells =
                                        coercer.fit(SparkTypes.record(row), MetadataColumns.ALL.size(), misfits);
                                if (!misfits.isEmpty()) {
                                    throw new FailedException(
                                            "The stored values of " + misfits.keySet() + " do not fit the wider type."
                                                    + " Declare the column's present type in " + Setting.TYPES + ".");
                                }
                                for (int i = 0; i < MetadataColumns.ALL.size(); i++) {
                                    String stamp = MetadataColumns.ALL.get(i);
                                    cells[columns.fields().size() + i] =
                                            present.contains(stamp) ? row.getAs(stamp) : null;
                                }
                                return RowFactory.create(cells);
                            });
                        }),
                        schema));
    }
}
