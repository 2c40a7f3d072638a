package dev.saltworks.apps.ingest;

import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.ColumnPath;
import dev.saltworks.lake.FileLayout;
import dev.saltworks.lake.LatestRowSelector;
import dev.saltworks.lake.VersionColumn;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.ObservedTypes;
import dev.saltworks.schema.SchemaCompatibility;
import dev.saltworks.schema.SchemaEvolution;
import dev.saltworks.schema.SparkTypes;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueFormat;
import dev.saltworks.schema.VersionOrder;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.staging.BatchStatistics;
import dev.saltworks.staging.CsvOrigin;
import dev.saltworks.staging.DistinctCounter;
import dev.saltworks.staging.Parallel;
import dev.saltworks.staging.Segment;
import dev.saltworks.staging.StagedBatch;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.store.StoragePath;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** A run's staged records as rows of the table: checked, typed, stamped and deduplicated. Making it evolves the table. */
final class Batch {
    private final StreamSpec spec;
    private final WriteSpec write;
    private final RunRecord record;
    private final SparkSession session;
    private final Type.Struct columns;
    private final CollectionAccumulator<RowConverter.Rescues> rescues;
    private final Optional<LatestRowSelector> selector;
    private final Dataset<Row> rows;
    private final FileLayout layout;
    private final long count;
    private final boolean inKeyOrder;
    private final boolean mayHaveRepeatedKeys;
    private final @Nullable CsvCellParser csv;
    private final Optional<String> slowness;

    Batch(
            AssetWriter writer,
            FetchCoordinator.Stream run,
            StagedBatch staged,
            Parallel parallel,
            RunRecord record,
            StoragePath rejected) {
        this.spec = run.spec();
        this.write = spec.write();
        this.record = record;
        this.session = writer.table().session();
        this.rescues = session.sparkContext().collectionAccumulator();
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());
        StagedRecords records = new StagedRecords(spark, staged);
        CsvOrigin origin = staged.csv();
        this.csv = origin == CsvOrigin.NONE ? null : spec.decoding().csv().cells();
        BatchStatistics statistics = staged.statistics(spec, parallel);

        writer.table().expect(writer.rows(), statistics.rows);
        BatchChecks checks = new BatchChecks(statistics, write, record);
        checks.setAside(records.all(), rejected);
        checks.checkTimes();
        // The assets of a dataset share their columns.
        StructType stored = writer.hasTable() ? writer.table().read().schema() : new StructType();
        Type.Struct existing = SparkTypes.columns(writer.asset()
                .dataset()
                .schema()
                .map(shared -> SchemaCompatibility.extended(stored, shared))
                .orElse(stored));
        SchemaEvolution.Result evolution = SchemaEvolution.of(
                existing,
                ObservedTypes.ofColumns(staged.sourceTypes()).merge(statistics.types),
                spec.columns().declared(),
                () -> writer.hasTable() ? StoredColumns.shapeOf(writer.table().read()) : new ObservedTypes());
        this.columns = evolution.columns();
        checks.checkKeys(path -> column(path).isPresent());
        evolution.warnings().forEach(record::warn);
        this.slowness = evolution.tooWide();
        slowness.ifPresent(record::warn);
        if (statistics.csv != null) {
            statistics.csv.warnings(existing).forEach(record::warn);
        }
        this.selector = selector(statistics);
        this.count = statistics.rows;
        this.layout = FileLayout.of(
                Math.max(writer.rows(), count),
                write.fileRows(),
                selector.filter(keys -> write.mode().matchesByKey())
                        .map(LatestRowSelector::keys)
                        .orElse(List.of()));
        writer.table().follow(layout);
        List<Segment> segments = staged.segments();
        writer.table()
                .expectRecords(
                        segments.stream().mapToLong(Segment::largest).max().orElse(0),
                        segments.stream().mapToLong(Segment::bytes).sum() / Math.max(1, count));
        if (writer.hasTable()) {
            StoredColumns.evolve(writer.table(), evolution, record::warn);
        }
        Optional<Set<Long>> repeated = repeatedKeys(statistics, staged, parallel);
        Dataset<Row> latest = latest(records, repeated, run.start());
        if (origin == CsvOrigin.SPACED && writer.rows() > 0) {
            latest = SpacedKeys.speltAsStored(
                    latest,
                    writer.table().read(),
                    write.keys().stream().flatMap(key -> column(key).stream()).toList());
        }
        this.mayHaveRepeatedKeys = !repeated.equals(Optional.of(Set.of()));
        this.inKeyOrder = repeated.isPresent() && statistics.keys.stretches() <= FileLayout.SPREAD;
        // Delta puts new columns last, behind the stamps.
        this.rows = writer.hasTable()
                ? latest.select(ColumnPath.all(writer.table().read().columns()))
                : latest;
    }

    Dataset<Row> rows() {
        return rows;
    }

    /** The rows for a write that keeps their order, as a MERGE does not. */
    Dataset<Row> clustered() {
        return inKeyOrder || !layout.isWorthSorting(count) ? rows : layout.sorted(rows, count);
    }

    boolean mayHaveRepeatedKeys() {
        return mayHaveRepeatedKeys;
    }

    /** Why writing it will take long, if it will. */
    Optional<String> slowness() {
        return slowness;
    }

    FileLayout layout() {
        return layout;
    }

    /** Nothing if the job has no keys, or no row has had one yet. */
    Optional<LatestRowSelector> selector() {
        return selector;
    }

    Optional<ColumnPath> column(FieldPath path) {
        if (MetadataColumns.ALL.contains(path.text())) {
            return Optional.of(ColumnPath.stamp(path.text()));
        }
        return Optional.of(columns.route(path))
                .filter(route -> !route.isEmpty())
                .map(ColumnPath::of);
    }

    private Optional<LatestRowSelector> selector(BatchStatistics statistics) {
        List<ColumnPath> keys = new ArrayList<>(
                write.keys().stream().flatMap(key -> column(key).stream()).toList());
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        if (write.mode().replacesWholeWindows()) {
            keys.addAll(List.of(ColumnPath.stamp(MetadataColumns.UNIT), ColumnPath.stamp(MetadataColumns.WINDOW)));
        }
        write.order().stream()
                .filter(field -> statistics.rows > 0 && column(field).isEmpty())
                .forEach(field -> record.warn(Setting.VERSION_FIELDS + ": no record has a value in \"" + field
                        + "\", so the later extraction wins. Check the name."));
        return Optional.of(new LatestRowSelector(
                session,
                keys,
                write.order().stream()
                        .flatMap(field -> column(field).map(found -> deltaField(field, found)).stream())
                        .toList()));
    }

    private VersionColumn deltaField(FieldPath path, ColumnPath column) {
        List<Type.Field> route = columns.route(path);
        Type type = MetadataColumns.ALL.contains(path.text())
                ? null
                : route.get(route.size() - 1).type();
        Type declared = spec.columns().declared().types().get(path.text());
        if (!(type == Type.Scalar.STRING || Type.isNumber(type) || Type.isTime(type))) {
            return VersionColumn.plain(column);
        }
        ValueFormat format = Type.isNumber(declared)
                ? null
                : spec.columns().declared().formats().get(path.text());
        VersionOrder order = new VersionOrder(
                format,
                Type.isTime(type) || Type.isTime(declared),
                spec.planSpec().zone());
        return VersionColumn.read(session, column, path.text(), order, declared == Type.Scalar.STRING);
    }

    /** The hashes of the keys that several rows have. Nothing if they are too many, or if two spellings may be stored as one key. */
    private Optional<Set<Long>> repeatedKeys(BatchStatistics statistics, StagedBatch staged, Parallel parallel) {
        if (selector.isEmpty() || count <= 1) {
            return Optional.of(Set.of());
        }
        boolean respelt = write.keys().stream()
                .filter(key -> spec.columns().declared().types().containsKey(key.text()))
                .anyMatch(key -> column(key).filter(ColumnPath::isText).isEmpty());
        return respelt || statistics.keys.mayConverge()
                ? Optional.empty()
                : new DistinctCounter(parallel, staged.data()).repeatedKeys(staged.segments());
    }

    /** Cuts by time overlap, so a few keys of a large batch often repeat. Only their rows are then shuffled. */
    private Dataset<Row> latest(StagedRecords records, Optional<Set<Long>> repeated, Instant start) {
        if (repeated.isPresent() && repeated.get().isEmpty()) {
            return stamp(records.all(), start, 0).drop(LatestRowSelector.ARRIVAL);
        }
        if (repeated.isEmpty() || count < layout.rowsPerFile()) {
            return selector.orElseThrow().latest(stamp(records.all(), start, 0));
        }
        Dataset<Row> single =
                stamp(records.byKey(repeated.get(), false), start, 0).drop(LatestRowSelector.ARRIVAL);
        Dataset<Row> rivals = stamp(records.byKey(repeated.get(), true), start, 1);
        return single.union(selector.orElseThrow().latest(rivals));
    }

    private Dataset<Row> stamp(JavaRDD<StagedReader.Staged> records, Instant start, int series) {
        WriteSpec keyed = write;
        RowConverter converter = new RowConverter(
                columns,
                spec.columns().declared(),
                csv,
                write,
                spec.planSpec().zone(),
                spec.name(),
                start.toEpochMilli(),
                rescues);
        return session.createDataFrame(
                records.filter(staged -> !keyed.lacksKey(staged.record()))
                        .mapPartitionsWithIndex(
                                (index, partition) -> converter.rows(2 * index + series, partition), false),
                SparkTypes.table(columns).add(LatestRowSelector.ARRIVAL, DataTypes.LongType));
    }

    /** Tells of what only showed while the rows were written. */
    void report() {
        Map<Integer, Long> byPartition = new HashMap<>();
        rescues.value().forEach(found -> byPartition.put(found.partition(), found.rows()));
        long rescued = byPartition.values().stream().mapToLong(count -> count).sum();
        record.count("rescued", rescued);
        if (rescued > 0) {
            record.warn(rescued + " rows have values that do not fit their column, as in \""
                    + rescues.value().get(0).path()
                    + "\". The column is null there, or has a time cut to microseconds, and the value is in "
                    + MetadataColumns.RESCUED + ".");
        }
        selector.ifPresent(
                keys -> keys.warnings().forEach(warning -> record.warn(Setting.VERSION_FIELDS + ": " + warning)));
        selector.flatMap(LatestRowSelector::clash)
                .ifPresent(units -> record.warn(Setting.KEY + ": one key came from"
                        + " several units, such as " + units
                        + ", and only one row is kept. If ids repeat between units, add the"
                        + " unit to the key, through " + Setting.DERIVED_FIELDS + " if the records lack it."));
    }
}
