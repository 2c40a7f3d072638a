package dev.saltworks.apps.ingest;

import dev.saltworks.fetch.StagedRecords;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.CsvColumnProfiler;
import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.ObservedTypes;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Tick;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.state.Interval;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** What one pass over all of a batch's records finds: their shape, and the rows that need a word. */
final class BatchStatistics implements Serializable {
    private static final long serialVersionUID = 1L;

    final ObservedTypes observed = new ObservedTypes();
    final HashSet<FieldPath> keysSeen = new HashSet<>();

    /** The keys, order fields and time field that have a value in some record. */
    final HashSet<FieldPath> valued = new HashSet<>();

    final KeyOrder keyOrder = new KeyOrder();

    /** Null unless the records come from CSV. */
    final @Nullable CsvColumnProfiler csv;

    private boolean textKeys;
    private boolean fractionKeys;
    private boolean nestedKeys;

    long rows;
    long rejected;
    long timeless;
    long strays;
    String firstStray = "";

    private BatchStatistics(DeclaredSchema declared, @Nullable CsvCellParser cells) {
        this.csv = cells == null ? null : new CsvColumnProfiler(cells, declared);
    }

    static BatchStatistics of(JavaRDD<StagedRecords.Staged> records, StreamSpec spec, @Nullable CsvCellParser cells) {
        WriteSpec write = spec.write();
        Tick tick = spec.planSpec().tick();
        DeclaredSchema declared = spec.columns().declared();
        List<FieldPath> decisive = new ArrayList<>(write.keys());
        decisive.addAll(write.order());
        if (write.timeField() != null && write.mode().removesReread()) {
            decisive.add(write.timeField().path());
        }
        // Merged in the order of the partitions, so that "first seen" means the same in every run.
        return records
                .mapPartitions(partition -> {
                    BatchStatistics statistics = new BatchStatistics(declared, cells);
                    partition.forEachRemaining(staged -> statistics.add(staged, write, tick, decisive));
                    return List.of(statistics).iterator();
                })
                .collect()
                .stream()
                .reduce(new BatchStatistics(declared, cells), BatchStatistics::merge);
    }

    static boolean isRejected(Map<String, Object> record, WriteSpec write) {
        return !write.keys().isEmpty() && write.keyOf(record) == null;
    }

    private void add(StagedRecords.Staged staged, WriteSpec write, Tick tick, List<FieldPath> decisive) {
        Map<String, Object> record = staged.record();
        List<@Nullable Object> keyParts = write.keyOf(record);
        if (keyParts != null) {
            keyOrder.add(keyParts);
            for (Object part : keyParts) {
                if (part instanceof String) {
                    textKeys = true;
                } else if (!(part instanceof Long)) {
                    fractionKeys |= part instanceof BigDecimal;
                    nestedKeys |= part instanceof Map || part instanceof List;
                }
            }
        } else if (!write.keys().isEmpty()) {
            rejected++;
            return;
        }
        rows++;
        observed.add(csv == null ? record : csv.add(record));
        if (keysSeen.size() < write.keys().size()) {
            write.keys().stream().filter(key -> key.isIn(record)).forEach(keysSeen::add);
        }
        for (FieldPath path : decisive) {
            if (!valued.contains(path) && path.in(record) != null) {
                valued.add(path);
            }
        }
        if (write.timeField() != null
                && write.mode().removesReread()
                && !write.mode().replacesWholeWindows()) {
            Long time = write.timeField().of(record);
            Interval window = staged.work().interval();
            if (time == null) {
                timeless++;
            } else if ((time < window.low() || time >= tick.ceil(window.high())) && strays++ == 0) {
                firstStray = Instant.ofEpochMilli(time) + " in " + staged.work();
            }
        }
    }

    /** Whether keys with different hashes may be stored alike, as 1.50 and "1.50" are, or objects that differ in an empty member. */
    boolean keysMayConverge() {
        return nestedKeys || (textKeys && fractionKeys);
    }

    private BatchStatistics merge(BatchStatistics other) {
        observed.merge(other.observed);
        if (csv != null && other.csv != null) {
            csv.merge(other.csv);
        }
        keysSeen.addAll(other.keysSeen);
        valued.addAll(other.valued);
        keyOrder.merge(other.keyOrder);
        textKeys |= other.textKeys;
        fractionKeys |= other.fractionKeys;
        nestedKeys |= other.nestedKeys;
        rows += other.rows;
        rejected += other.rejected;
        timeless += other.timeless;
        firstStray = strays == 0 ? other.firstStray : firstStray;
        strays += other.strays;
        return this;
    }
}
