package dev.saltworks.apps.ingest;

import dev.saltworks.fetch.CsvOrigin;
import dev.saltworks.fetch.Fetcher;
import dev.saltworks.fetch.Segment;
import dev.saltworks.fetch.StagedRecords;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.job.Job;
import dev.saltworks.job.Table;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.ColumnPath;
import dev.saltworks.lake.DeltaField;
import dev.saltworks.lake.Layout;
import dev.saltworks.lake.Precedence;
import dev.saltworks.plan.WorkUnit;
import dev.saltworks.schema.Compatibility;
import dev.saltworks.schema.CsvCells;
import dev.saltworks.schema.Evolution;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Shape;
import dev.saltworks.schema.SparkTypes;
import dev.saltworks.schema.Stamps;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueFormat;
import dev.saltworks.schema.VersionOrder;
import dev.saltworks.store.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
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
    private final Job job;
    private final Table table;
    private final RunRecord record;
    private final SparkSession session;
    private final Type.Struct columns;
    private final CollectionAccumulator<Stamper.Rescues> rescues;
    private final Optional<Precedence> precedence;
    private final Dataset<Row> rows;
    private final Layout layout;
    private final long count;
    private final boolean inKeyOrder;
    private final boolean mayHaveRepeatedKeys;
    private final @Nullable CsvCells csv;
    private final Optional<String> slowness;

    Batch(AssetWriter writer, Fetcher.Run run, Map<WorkUnit, UnitProgress> units, RunRecord record, Place rejected) {
        this.job = run.job();
        this.table = job.table();
        this.record = record;
        this.session = writer.table().session();
        this.rescues = session.sparkContext().collectionAccumulator();
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());
        StagedRecords records = new StagedRecords(spark, run.staging().data(), units);

        CsvOrigin origin = units.values().stream()
                .map(UnitProgress::csv)
                .max(Comparator.naturalOrder())
                .orElse(CsvOrigin.NONE);
        this.csv = origin == CsvOrigin.NONE ? null : job.decoding().csv().cells();
        Survey survey = Survey.of(records.all(), job, csv);

        writer.table().expect(writer.rows(), survey.rows);
        BatchChecks checks = new BatchChecks(survey, table, record);
        checks.setAside(records.all(), rejected);
        checks.checkTimes();
        // The assets of a dataset share their columns.
        StructType stored = writer.hasTable() ? writer.table().read().schema() : new StructType();
        Type.Struct existing = SparkTypes.columns(writer.asset()
                .dataset()
                .schema()
                .map(shared -> Compatibility.extended(stored, shared))
                .orElse(stored));
        Evolution.Result evolution = Evolution.of(
                existing,
                Shape.ofColumns(run.staging().types()).merge(survey.shape),
                job.columns().declared(),
                () -> writer.hasTable() ? StoredColumns.shapeOf(writer.table().read()) : new Shape());
        this.columns = evolution.columns();
        checks.checkKeys(path -> column(path).isPresent());
        evolution.warnings().forEach(record::warn);
        this.slowness = evolution.tooWide();
        slowness.ifPresent(record::warn);
        if (survey.csv != null) {
            survey.csv.warnings(existing).forEach(record::warn);
        }
        this.precedence = precedence(survey);
        this.count = survey.rows;
        this.layout = Layout.of(
                Math.max(writer.rows(), count),
                table.fileRows(),
                precedence
                        .filter(keys -> table.matchesByKey())
                        .map(Precedence::keys)
                        .orElse(List.of()));
        writer.table().follow(layout);
        List<Segment> segments =
                units.values().stream().flatMap(UnitProgress::segments).toList();
        writer.table()
                .expectRecords(
                        segments.stream().mapToLong(Segment::largest).max().orElse(0),
                        segments.stream().mapToLong(Segment::bytes).sum() / Math.max(1, count));
        if (writer.hasTable()) {
            StoredColumns.evolve(writer.table(), evolution, record::warn);
        }
        Optional<Set<Long>> repeated = repeatedKeys(survey, records);
        Dataset<Row> latest = latest(records, repeated, run.start());
        if (origin == CsvOrigin.SPACED && writer.rows() > 0) {
            latest = SpacedKeys.speltAsStored(
                    latest,
                    writer.table().read(),
                    table.keys().stream().flatMap(key -> column(key).stream()).toList());
        }
        this.mayHaveRepeatedKeys = !repeated.equals(Optional.of(Set.of()));
        this.inKeyOrder = repeated.isPresent() && survey.keyOrder.stretches() <= Layout.SPREAD;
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

    Layout layout() {
        return layout;
    }

    /** Nothing if the job has no keys, or no row has had one yet. */
    Optional<Precedence> precedence() {
        return precedence;
    }

    Optional<ColumnPath> column(FieldPath path) {
        if (Stamps.ALL.contains(path.text())) {
            return Optional.of(ColumnPath.stamp(path.text()));
        }
        return Optional.of(columns.route(path))
                .filter(route -> !route.isEmpty())
                .map(ColumnPath::of);
    }

    private Optional<Precedence> precedence(Survey survey) {
        List<ColumnPath> keys = new ArrayList<>(
                table.keys().stream().flatMap(key -> column(key).stream()).toList());
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        if (table.wholeWindows()) {
            keys.addAll(List.of(ColumnPath.stamp(Stamps.UNIT), ColumnPath.stamp(Stamps.WINDOW)));
        }
        table.order().stream()
                .filter(field -> survey.rows > 0 && column(field).isEmpty())
                .forEach(field -> record.warn("extract.delta.fields: no record has a value in \"" + field
                        + "\", so the later extraction wins. Check the name."));
        return Optional.of(new Precedence(
                session,
                keys,
                table.order().stream()
                        .flatMap(field -> column(field).map(found -> deltaField(field, found)).stream())
                        .toList()));
    }

    private DeltaField deltaField(FieldPath path, ColumnPath column) {
        List<Type.Field> route = columns.route(path);
        Type type = Stamps.ALL.contains(path.text())
                ? null
                : route.get(route.size() - 1).type();
        Type declared = job.columns().declared().types().get(path.text());
        if (!(type == Type.Scalar.STRING || Type.isNumber(type) || Type.isTime(type))) {
            return DeltaField.plain(column);
        }
        ValueFormat format = Type.isNumber(declared)
                ? null
                : job.columns().declared().formats().get(path.text());
        VersionOrder order = new VersionOrder(
                format,
                Type.isTime(type) || Type.isTime(declared),
                job.schedule().zone());
        return DeltaField.read(session, column, path.text(), order, declared == Type.Scalar.STRING);
    }

    /** The hashes of the keys that several rows have. Nothing if they are too many, or if two spellings may be stored as one key. */
    private Optional<Set<Long>> repeatedKeys(Survey survey, StagedRecords records) {
        if (precedence.isEmpty() || count <= 1) {
            return Optional.of(Set.of());
        }
        boolean respelt = table.keys().stream()
                .filter(key -> job.columns().declared().types().containsKey(key.text()))
                .anyMatch(key -> column(key).filter(ColumnPath::isText).isEmpty());
        return respelt || survey.keysMayConverge() ? Optional.empty() : records.repeatedKeys();
    }

    /** Cuts by time overlap, so a few keys of a large batch often repeat. Only their rows are then shuffled. */
    private Dataset<Row> latest(StagedRecords records, Optional<Set<Long>> repeated, Instant start) {
        if (repeated.isPresent() && repeated.get().isEmpty()) {
            return stamp(records.all(), start, 0).drop(Precedence.ARRIVAL);
        }
        if (repeated.isEmpty() || count < layout.rowsPerFile()) {
            return precedence.orElseThrow().latest(stamp(records.all(), start, 0));
        }
        Dataset<Row> single =
                stamp(records.withoutKey(repeated.get()), start, 0).drop(Precedence.ARRIVAL);
        Dataset<Row> rivals = stamp(records.withKey(repeated.get()), start, 1);
        return single.union(precedence.orElseThrow().latest(rivals));
    }

    private Dataset<Row> stamp(JavaRDD<StagedRecords.Staged> records, Instant start, int series) {
        Table keyed = table;
        Stamper stamper = new Stamper(
                columns,
                job.columns().declared(),
                csv,
                table,
                job.schedule().zone(),
                job.name(),
                start.toEpochMilli(),
                rescues);
        return session.createDataFrame(
                records.filter(staged -> !Survey.isRejected(staged.record(), keyed))
                        .mapPartitionsWithIndex(
                                (index, partition) -> stamper.rows(2 * index + series, partition), false),
                SparkTypes.table(columns).add(Precedence.ARRIVAL, DataTypes.LongType));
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
                    + Stamps.RESCUED + ".");
        }
        precedence.ifPresent(
                keys -> keys.warnings().forEach(warning -> record.warn("extract.delta.fields: " + warning)));
        precedence
                .flatMap(Precedence::clash)
                .ifPresent(units -> record.warn("extract.primary.key.fields: one key came from"
                        + " several units, such as " + units
                        + ", and only one row is kept. If ids repeat between units, add the"
                        + " unit to the key, through ms.derived.fields if the records lack it."));
    }
}
