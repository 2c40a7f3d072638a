package dev.saltworks.lake;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.VersionOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** The upkeep of one asset, for the holder of its lock. */
public final class Compaction {
    private final Platform platform;
    private final AssetWriter writer;
    private final Asset asset;

    /**
     * What dedup did.
     *
     * @param keyless rows whose whole key is null, which are all kept
     */
    public record Deduplicated(long removed, long keyless, List<String> warnings) {}

    public Compaction(Platform platform, AssetWriter writer) {
        this.platform = platform;
        this.writer = writer;
        this.asset = writer.asset();
    }

    /** Keeps the latest row of each key, as a new revision if that removes any. Ties go as in an ingest, and then by content. */
    public Deduplicated deduplicate(List<String> keyNames, List<String> orderNames, Json arguments) {
        Revision active = asset.require(null);
        SparkSession session = writer.table().session();
        Dataset<Row> rows = asset.load(session, active, platform.progress()::event);
        List<String> present = List.of(rows.columns());
        List<ColumnPath> keys = keyNames.stream()
                .map(name -> ColumnPath.in(rows.schema(), name, "primaryKeys"))
                .toList();
        List<VersionColumn> order = Stream.concat(
                        orderNames.stream(),
                        Stream.of(MetadataColumns.EXTRACTED, MetadataColumns.WINDOW)
                                .filter(present::contains))
                .map(name -> deltaField(session, ColumnPath.in(rows.schema(), name, "deltaFields"), name))
                .toList();
        if (order.isEmpty()) {
            throw new RefusedException("deltaFields: is missing, and " + asset.path() + " has no "
                    + MetadataColumns.EXTRACTED + ". Name the columns whose highest values win.");
        }
        Column keyless = keys.stream()
                .map(key -> key.column().isNull())
                .reduce(Column::and)
                .orElseThrow();
        Row counts = rows.agg(
                        functions.count(functions.when(keyless, 1)),
                        functions.count_distinct(functions.when(
                                functions.not(keyless),
                                functions.struct(
                                        keys.stream().map(ColumnPath::column).toArray(Column[]::new)))))
                .first();
        long removed = active.rowCount() - counts.getLong(0) - counts.getLong(1);
        LatestRowSelector precedence = new LatestRowSelector(session, keys, order);
        if (removed > 0) {
            asset.dataset().requireOpen(Instant.now());
            Column content = functions.xxhash64(functions.to_json(functions.struct(ColumnPath.all(rows.columns()))));
            Dataset<Row> latest = precedence.latest(
                    rows.where(functions.not(keyless)).withColumn(LatestRowSelector.ARRIVAL, content));
            AssetHead head = writer.metadata().head();
            Origin origin = Origin.reworking("compact", arguments, active, head.upstream());
            Assets.replace(
                    writer,
                    latest.union(rows.where(keyless)),
                    Provenance.next(asset, Optional.empty(), origin),
                    asset.states(head));
        }
        return new Deduplicated(removed, counts.getLong(0), precedence.warnings());
    }

    private static VersionColumn deltaField(SparkSession session, ColumnPath column, String name) {
        return column.isText() && !name.equals(MetadataColumns.WINDOW)
                ? VersionColumn.read(session, column, name, new VersionOrder(null, false, ZoneOffset.UTC), false)
                : VersionColumn.plain(column);
    }

    /** Merges the table's small files, which changes no row and makes no revision. Gives how many files it has before and after. */
    public List<Integer> mergeFiles() {
        if (asset.require(null).isRegistered()) {
            return List.of(0, 0);
        }
        int before = writer.table().read().inputFiles().length;
        if (before > 1) {
            if (writer.lastRuns().isEmpty()) {
                writer.table().optimize();
            } else {
                writer.table().optimize(FileLayout.of(writer.rows(), 0, List.of()), writer.rows());
            }
            writer.adopt();
        }
        return List.of(before, before > 1 ? writer.table().read().inputFiles().length : before);
    }

    /** Expires the revisions below one, which is at most the active one, and deletes the files that only they had. Registered data is never touched. */
    public List<Integer> expireBelow(int wanted) {
        AssetHead head = writer.metadata().head();
        int first = Math.max(head.firstKept(), Math.min(wanted, head.revision()));
        if (first > head.firstKept()) {
            writer.metadata().advance(head.withRevisions(first, head.revision()));
        }
        if (writer.hasTable()) {
            long version = IntStream.rangeClosed(first, head.revision())
                    .mapToLong(number -> asset.require(number).version())
                    .filter(each -> each >= 0)
                    .findFirst()
                    .orElse(head.deltaVersion());
            DeltaLog log = new DeltaLog(asset.table());
            log.filesGoneBy(version).forEach(file -> asset.table().child(file).delete());
            if (!log.versions().contains(0L) && log.versions().contains(version)) {
                // The log no longer names the oldest files. Delta finds them, but goes by age, which must spare that
                // version's.
                long hours = Duration.between(log.read(version).time(), Instant.now())
                                .toHours()
                        + 2;
                writer.table()
                        .vacuum(Math.max(
                                hours, Duration.ofDays(head.retentionDays()).toHours()));
                writer.adopt();
            }
        }
        return IntStream.range(head.firstKept(), first).boxed().toList();
    }
}
