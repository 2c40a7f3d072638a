package dev.saltworks.apps.ingest;

import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.LatestRowSelector;
import dev.saltworks.state.WorkUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Rows that an earlier run staged get this run's {@code dilExtractedDate}, and so would replace a version that was published in between. */
final class OutdatedStaging {
    private OutdatedStaging() {}

    /** The work units with a key whose row has been published since they began to be read. */
    static Set<WorkUnit> among(
            Map<WorkUnit, UnitProgress> units, Dataset<Row> rows, LatestRowSelector keys, AssetWriter writer) {
        long oldest = units.values().stream()
                .mapToLong(UnitProgress::tableStamp)
                .min()
                .orElse(Long.MAX_VALUE);
        if (oldest >= writer.lastExtractedDate()) {
            return Set.of();
        }
        Map<List<String>, Long> published = keys.lastPublished(writer.table().read(), rows, oldest);
        Set<WorkUnit> outdated = new HashSet<>();
        units.forEach((work, unit) -> {
            List<String> stamps = List.of(work.unit().key(), work.interval().toString());
            if (unit.tableStamp() < published.getOrDefault(stamps, Long.MIN_VALUE)) {
                outdated.add(work);
            }
        });
        return outdated;
    }
}
