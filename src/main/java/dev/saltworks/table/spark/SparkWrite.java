package dev.saltworks.table.spark;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.ValueCoercer;
import dev.saltworks.settings.Setting;
import dev.saltworks.staging.KeyBounds;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.table.Table;
import dev.saltworks.write.ColumnPath;
import dev.saltworks.write.Deduplication;
import dev.saltworks.write.DeleteScope;
import dev.saltworks.write.Rescues;
import dev.saltworks.write.RowConverter;
import dev.saltworks.write.WriteFindings;
import dev.saltworks.write.WritePlan;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link WritePlan} with Spark: makes its rows, compares them with the stored ones, and commits them. */
final class SparkWrite implements Table.PlannedWrite {
    /** Rows that are needed more than once are kept on the executors' disks, unless they are fewer than this. */
    private static final long WORTH_KEEPING = 50_000;

    private static final String REMOVE = "_saltworks_remove";
    private static final String SCOPE_WINDOW = "_saltworks_rank";
    private static final String CONTENT = "_saltworks_other";

    private final SparkTable table;
    private final WritePlan plan;
    private final Consumer<String> warn;
    private final StructType schema;
    private final Optional<Deduplicator> selector;
    private final CollectionAccumulator<PartitionRescues> rescues;
    private final Dataset<Row> rows;
    private @Nullable Map<ScopeWindow, Long> toDelete;
    private boolean kept;
    private long unchanged;
    private String[] columnOrder;

    /** Spark may compute a partition twice. */
    private record PartitionRescues(int partition, Rescues rescues) implements Serializable {}

    SparkWrite(SparkTable table, WritePlan plan, Consumer<String> warn) {
        this.table = table;
        this.plan = plan;
        this.warn = warn;
        this.schema = SparkTypes.fromJson(DeltaSchema.of(plan.schema().columns()));
        this.columnOrder = schema.fieldNames();
        this.rescues = table.session().sparkContext().collectionAccumulator();
        this.selector =
                plan.deduplication().map(keys -> new Deduplicator(table.session(), keys.keys(), keys.versions()));
        List<ColumnPath> spaced =
                plan.deduplication().map(Deduplication::spacedKeys).orElse(List.of());
        this.rows = spaced.isEmpty()
                ? withoutDuplicates()
                : SpacedKeys.withStoredSpelling(withoutDuplicates(), stored(), spaced)
                        .select(Sql.named(columnOrder));
    }

    /** Cuts by time overlap, so a few keys of a large batch often repeat. Only their rows are then shuffled. */
    private Dataset<Row> withoutDuplicates() {
        StagedRecords records = new StagedRecords(
                JavaSparkContext.fromSparkContext(table.session().sparkContext()), plan.batch());
        if (plan.deduplication().filter(Deduplication::batchMayRepeatKeys).isEmpty()) {
            return convert(records.all(), 0).drop(Deduplicator.ARRIVAL);
        }
        Optional<Set<Long>> repeated = plan.deduplication().orElseThrow().repeatedKeys();
        if (repeated.isEmpty() || plan.rows() < plan.layout().rowsPerFile()) {
            return selector.orElseThrow().latest(convert(records.all(), 0));
        }
        return convert(records.byKey(repeated.get(), false), 0)
                .drop(Deduplicator.ARRIVAL)
                .union(selector.orElseThrow().latest(convert(records.byKey(repeated.get(), true), 1)));
    }

    /** The series, 0 or 1, tells the partitions of two RDDs apart. */
    private Dataset<Row> convert(JavaRDD<StagedReader.Staged> records, int series) {
        RowConverter converter = plan.converter();
        CollectionAccumulator<PartitionRescues> found = rescues;
        JavaRDD<Row> converted = records.mapPartitionsWithIndex(
                (index, partition) -> {
                    Rescues here = new Rescues();
                    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> {
                        if (here.rows() > 0) {
                            found.add(new PartitionRescues(2 * index + series, here));
                        }
                    });
                    return IteratorUtils.transformedIterator(
                            converter.rows(partition, RowFactory::create, here::add), RowFactory::create);
                },
                false);
        return table.session().createDataFrame(converted, schema.add(Deduplicator.ARRIVAL, DataTypes.LongType));
    }

    /** The rows, for a use that is not the only one. */
    private Dataset<Row> keptRows() {
        if (!kept && plan.rows() >= WORTH_KEEPING) {
            kept = true;
            rows.persist(StorageLevel.DISK_ONLY());
        }
        return rows;
    }

    /** The stored rows with the plan's columns, which the table need not have yet. */
    private Dataset<Row> stored() {
        Dataset<Row> stored = table.read();
        return !plan.schema().widened().isEmpty() ? widened(stored) : lacksColumns(stored) ? stored.to(schema) : stored;
    }

    private boolean lacksColumns(Dataset<Row> stored) {
        return !DeltaSchema.columns(SparkTypes.toJson(stored.schema()))
                        .equals(plan.schema().columns())
                || !List.of(stored.columns()).containsAll(MetadataColumns.ALL);
    }

    private Dataset<Row> widened(Dataset<Row> stored) {
        Type.Struct columns = plan.schema().columns();
        List<String> present = List.of(stored.columns());
        return table.session()
                .createDataFrame(
                        stored.javaRDD().mapPartitions(partition -> {
                            ValueCoercer coercer = new ValueCoercer(columns, RowFactory::create);
                            return IteratorUtils.transformedIterator(partition, row -> {
                                Map<String, Object> misfits = new HashMap<>();
                                Object[] cells =
                                        coercer.fit(SparkTypes.record(row), MetadataColumns.ALL.size(), misfits);
                                if (!misfits.isEmpty()) {
                                    throw new FailedException("The stored values of " + misfits.keySet()
                                            + " do not fit the wider type. Declare the column's present type in "
                                            + Setting.TYPES + ".");
                                }
                                for (int i = 0; i < MetadataColumns.ALL.size(); i++) {
                                    String name = MetadataColumns.ALL.get(i);
                                    cells[columns.fields().size() + i] =
                                            present.contains(name) ? row.getAs(name) : null;
                                }
                                return RowFactory.create(cells);
                            });
                        }),
                        schema);
    }

    /** With the low bound of the scope's interval that each lies in. */
    private Dataset<Row> inScope(Dataset<Row> stored) {
        DeleteScope scope = plan.deleteScope().orElseThrow();
        Broadcast<DeleteScope> shared = JavaSparkContext.fromSparkContext(
                        table.session().sparkContext())
                .broadcast(scope);
        UDF3<@Nullable String, @Nullable String, @Nullable Object, @Nullable Long> find =
                (unit, window, time) -> shared.value().find(unit, window, time);
        Column window = functions
                .udf(find, DataTypes.LongType)
                // Not to be moved before the filter on the job, nor run twice.
                .asNondeterministic()
                .apply(
                        functions.col(MetadataColumns.UNIT),
                        functions.col(MetadataColumns.WINDOW),
                        scope.timeColumn() == null ? functions.lit(null) : Sql.column(scope.timeColumn()));
        return (scope.job() == null
                        ? stored
                        : stored.where(functions.col(MetadataColumns.JOB).equalTo(scope.job())))
                .withColumn(SCOPE_WINDOW, window)
                .where(SCOPE_WINDOW + (scope.excludes() ? " IS NULL" : " IS NOT NULL"));
    }

    private Dataset<Row> deleted(Dataset<Row> stored) {
        return plan.operation() == WritePlan.Operation.MERGE
                ? selector.orElseThrow().unmatched(inScope(stored), keptRows())
                : inScope(stored);
    }

    private static Map<ScopeWindow, Long> countByWindow(Dataset<Row> inScope) {
        return inScope.groupBy(MetadataColumns.UNIT, SCOPE_WINDOW).count().collectAsList().stream()
                .collect(Collectors.toMap(row -> new ScopeWindow(row.getAs(0), row.getAs(1)), row -> row.getLong(2)));
    }

    @Override
    public long distinctRows() {
        return keptRows().count();
    }

    @Override
    public Map<ScopeWindow, Long> storedInScope() {
        return countByWindow(inScope(stored()));
    }

    @Override
    public Map<ScopeWindow, Long> toDelete() {
        if (toDelete == null) {
            toDelete = plan.deleteScope().isEmpty() ? Map.of() : countByWindow(deleted(stored()));
        }
        return toDelete;
    }

    @Override
    public Set<ScopeWindow> lackingRows() {
        if (plan.operation() == WritePlan.Operation.MERGE) {
            return toDelete().keySet();
        }
        Column content = Sql.contentHash(contentColumns().toArray(String[]::new));
        return countByWindow(selector.map(keys -> keys.unmatched(inScope(stored()), keptRows()))
                        .orElseGet(() -> inScope(stored())
                                .withColumn(CONTENT, content)
                                .join(keptRows().select(content.as(CONTENT)), CONTENT, "left_anti")))
                .keySet();
    }

    @Override
    public Map<List<String>, Long> lastPublished(long above) {
        return selector.orElseThrow().lastPublished(stored(), keptRows(), above);
    }

    @Override
    public boolean replacesAllRows() {
        return plan.replacesAllRows();
    }

    @Override
    public Json prepare() {
        if (plan.storedRows() >= 0) {
            Dataset<Row> stored = table.read();
            if (lacksColumns(stored)) {
                evolve(stored);
                stored = table.read();
            }
            // Delta puts new columns last, behind the metadata columns.
            columnOrder = stored.columns();
        }
        return SparkTypes.toJson(rows.select(Sql.named(columnOrder)).schema());
    }

    private void evolve(Dataset<Row> stored) {
        if (selector.isPresent()) {
            // A key that does not fit its column shows only as the rows are made, and must leave the table as it was.
            distinctRows();
        }
        if (plan.schema().widened().isEmpty()) {
            table.extend(schema);
        } else {
            table.rewrite(widened(stored));
            warn.accept("The table was rewritten to widen "
                    + String.join(", ", plan.schema().widened()) + ".");
        }
    }

    @Override
    public void commit(Table.Transaction transaction) {
        if (plan.operation() == WritePlan.Operation.MERGE) {
            mergeByKey(transaction);
        } else if (plan.operation() == WritePlan.Operation.REPLACE_SCOPE
                && !toDelete().isEmpty()) {
            replaceScope(transaction);
        } else {
            Dataset<Row> arranged = plan.sorts() ? SparkTable.sorted(keptRows(), plan.layout(), plan.rows()) : rows;
            table.write(arranged.select(Sql.named(columnOrder)), replacesAllRows(), transaction);
        }
    }

    private void mergeByKey(Table.Transaction transaction) {
        Deduplicator latest = selector.orElseThrow();
        boolean deletes = !toDelete().isEmpty();
        Optional<Map<ColumnPath, KeyBounds>> bounds =
                plan.storedRows() <= plan.layout().rowsPerFile()
                        ? Optional.of(Map.of())
                        : plan.deduplication().flatMap(Deduplication::bounds).filter(known -> !deletes);
        String wins = plan.replacesAllRows() ? "true" : latest.wins();
        Dataset<Row> added =
                marked(plan.keepsUnchanged() ? changing(wins) : bounds.isPresent() ? rows : keptRows(), false);
        Dataset<Row> source = deletes ? added.union(marked(deleted(table.read()), true)) : added;
        merge(
                source,
                KeyRange.sql(bounds.orElseGet(() -> KeyRange.of(source, latest.keys())))
                        + Deduplicator.same(latest.keys())
                        + (deletes ? " WHEN MATCHED AND s." + REMOVE + " THEN DELETE" : "") + " WHEN MATCHED AND "
                        + wins + " THEN UPDATE SET *",
                transaction);
    }

    private Stream<String> contentColumns() {
        return Stream.of(schema.fieldNames()).filter(name -> !MetadataColumns.OF_THE_READING.contains(name));
    }

    /** The rows that are new or change a stored one. MERGE would rewrite the file of any row that matches. */
    private Dataset<Row> changing(String wins) {
        Deduplication keys = plan.deduplication().orElseThrow();
        Dataset<Row> stored =
                table.read().alias("t").where(KeyRange.sql(keys.bounds().orElse(Map.of())) + "true");
        Dataset<Row> incoming = keptRows().alias("s");
        Function<String, Column> content = alias -> functions.struct(contentColumns()
                .map(name -> functions.col(alias + "." + Sql.quote(name)))
                .toArray(Column[]::new));
        UDF2<@Nullable String, @Nullable String, Boolean> staysInWindow = plan.unchanged()::keeps;
        Column matches = functions.expr(Deduplicator.same(keys.keys()));
        Column same = content.apply("s")
                .eqNullSafe(content.apply("t"))
                .and(functions
                        .udf(staysInWindow, DataTypes.BooleanType)
                        .apply(
                                functions.col("s." + MetadataColumns.WINDOW),
                                functions.col("t." + MetadataColumns.WINDOW)));
        unchanged = incoming.join(stored, matches.and(same), "left_semi").count();
        return incoming.join(stored, matches.and(same.or(functions.not(functions.expr(wins)))), "left_anti");
    }

    /** One deleted row stands for all that agree with it, and no new row is in the join's key, or the join would be quadratic. */
    private void replaceScope(Table.Transaction transaction) {
        List<ColumnPath> deciding = plan.deleteScope().orElseThrow().decidingColumns();
        Column[] columns = Sql.columns(deciding);
        Column number = functions.row_number().over(Window.partitionBy(columns).orderBy(columns[0]));
        Dataset<Row> deleted = deleted(table.read()).withColumn(REMOVE, number).where(REMOVE + " = 1");
        merge(
                marked(rows, false).union(marked(deleted, true)),
                "t." + MetadataColumns.JOB + " = IF(s." + REMOVE + ", s." + MetadataColumns.JOB + ", NULL) AND "
                        + Deduplicator.same(deciding) + " WHEN MATCHED THEN DELETE",
                transaction);
    }

    /** Deletions go in as source rows: NOT MATCHED BY SOURCE would rewrite every file of the table. */
    private Dataset<Row> marked(Dataset<Row> some, boolean toRemove) {
        return some.select(Sql.named(columnOrder)).withColumn(REMOVE, functions.lit(toRemove));
    }

    private void merge(Dataset<Row> source, String onAndWhenMatched, Table.Transaction transaction) {
        table.merge(source, onAndWhenMatched + " WHEN NOT MATCHED AND NOT s." + REMOVE + " THEN INSERT *", transaction);
    }

    @Override
    public WriteFindings findings() {
        Map<Integer, Rescues> found = rescues.value().stream()
                .collect(Collectors.toMap(
                        PartitionRescues::partition,
                        PartitionRescues::rescues,
                        BinaryOperator.maxBy(Comparator.comparingLong(Rescues::rows))));
        return new WriteFindings(
                List.copyOf(found.values()),
                selector.map(Deduplicator::warnings).orElse(List.of()),
                selector.flatMap(Deduplicator::clash),
                unchanged);
    }

    @Override
    public void close() {
        if (kept) {
            rows.unpersist();
        }
    }
}
