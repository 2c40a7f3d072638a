package dev.saltworks.table.spark;

import dev.saltworks.staging.StagedBatch;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.store.StoragePath;
import java.util.List;
import java.util.Set;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.TaskCompletionListener;

/** A staged batch as an RDD. Computing it again reads files and never the source. */
final class StagedRecords {
    /** About 100 MB of typical records, as Parquet. */
    private static final long MAX_ROWS = 2_000_000;

    /** Fewer are not worth a task and a file of their own. */
    private static final long MIN_ROWS = 50_000;

    private final StoragePath data;
    private final JavaRDD<List<StagedBatch.Part>> partitions;

    StagedRecords(JavaSparkContext spark, StagedBatch batch) {
        this.data = batch.data();
        List<List<StagedBatch.Part>> parts = batch.partitions(
                Math.max(batch.rows() / MAX_ROWS + 1, Math.min(spark.defaultParallelism(), batch.rows() / MIN_ROWS)));
        this.partitions = spark.parallelize(parts, Math.max(1, parts.size()));
    }

    JavaRDD<StagedReader.Staged> all() {
        StoragePath folder = data;
        return partitions.flatMap(parts -> read(folder, parts));
    }

    /** The records whose key has one of these hashes or, unless {@code among}, none of them. The former read few other records. */
    JavaRDD<StagedReader.Staged> byKey(Set<Long> hashes, boolean among) {
        StoragePath folder = data;
        return partitions.flatMap(parts -> {
            StagedBatch.Selection found = StagedBatch.withKeys(folder, parts, hashes);
            return IteratorUtils.filteredIterator(
                    read(folder, among ? found.parts() : parts), staged -> found.has(staged) == among);
        });
    }

    private static StagedReader read(StoragePath folder, List<StagedBatch.Part> parts) {
        StagedReader reader = new StagedReader(folder, parts);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
        return reader;
    }
}
