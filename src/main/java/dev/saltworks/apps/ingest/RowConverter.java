package dev.saltworks.apps.ingest;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueCoercer;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** Turns staged records into the table's rows, on an executor. */
record RowConverter(
        Type.Struct columns,
        DeclaredSchema declared,
        @Nullable CsvCellParser csv,
        WriteSpec write,
        ZoneId zone,
        String job,
        long extracted,
        CollectionAccumulator<Rescues> rescues)
        implements Serializable {
    /** The rows of a partition that had a value rescued, and one such path. Spark may compute a partition twice. */
    record Rescues(int partition, long rows, String path) implements Serializable {}

    /** Each row has the columns, the stamps and its order of arrival. The number tells this partition from all others of the batch. */
    Iterator<Row> rows(int partition, Iterator<StagedReader.Staged> records) {
        ValueCoercer coercer = new ValueCoercer(columns, declared, csv, zone);
        return new Iterator<>() {
            private @Nullable WorkUnit work;
            private String window = "";
            private long rescuedRows;
            private String rescuedPath = "";

            @Override
            public boolean hasNext() {
                if (!records.hasNext() && rescuedRows > 0) {
                    rescues.add(new Rescues(partition, rescuedRows, rescuedPath));
                    rescuedRows = 0;
                }
                return records.hasNext();
            }

            @Override
            public Row next() {
                StagedReader.Staged staged = records.next();
                if (!staged.work().equals(work)) {
                    work = staged.work();
                    window = staged.work().interval().toString();
                }
                Map<String, Object> rescued = new LinkedHashMap<>(0);
                Object[] cells = coercer.fit(staged.record(), MetadataColumns.ALL.size() + 1, rescued);
                int at = columns.fields().size();
                cells[at++] = extracted;
                cells[at++] = job;
                cells[at++] = staged.work().unit().key();
                cells[at++] = window;
                if (!rescued.isEmpty()) {
                    requireKeysFit(rescued);
                    rescuedRows++;
                    rescuedPath = rescued.keySet().iterator().next();
                    cells[at] = Json.of(rescued).toString();
                }
                cells[at + 1] = staged.place();
                return RowFactory.create(cells);
            }
        };
    }

    /** With its key set to null, a row would be taken for another. */
    private void requireKeysFit(Map<String, Object> rescued) {
        for (FieldPath key : write.keys()) {
            if (rescued.containsKey(key.text())) {
                List<Type.Field> route = columns.route(key);
                throw new FailedException(Setting.KEY + ": the key \"" + key + "\" is a column of type "
                        + route.get(route.size() - 1).type() + ", and some rows have a value that is not. If it is text"
                        + " that spells one, declare that type in " + Setting.TYPES + "; else write to a new major"
                        + " version in " + Setting.ASSET + ", with the key declared as string.");
            }
        }
    }
}
