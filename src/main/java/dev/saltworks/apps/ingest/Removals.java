package dev.saltworks.apps.ingest;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.lake.ColumnPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Tick;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.state.WorkUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** The stored rows that a run removes: those in the windows that it read again and replaces, or finds deleted. */
final class Removals {
    /** Fewer rows than this may always go, since a small window empties for ordinary reasons. */
    private static final int ALWAYS_ALLOWED = 100;

    private static final String WINDOW = "_saltworks_rank";
    private static final String CONTENT = "_saltworks_other";

    private final StreamSpec spec;
    private final WriteSpec write;
    private final Map<WorkUnit, UnitProgress> taken;
    private final List<WorkUnit> spared;
    private final List<WorkUnit> replaced;

    Removals(Planning planning, Map<WorkUnit, UnitProgress> taken, Consumer<String> warn) {
        this.spec = planning.spec();
        this.write = spec.write();
        this.taken = taken;
        this.spared = planning.plan().units().stream()
                .filter(work -> !taken.containsKey(work) || taken.get(work).isTolerated())
                .toList();
        List<WorkUnit> reread = taken.keySet().stream()
                .filter(work -> write.mode().removesReread()
                        && planning.state().mayHaveRowsOf(work)
                        && !requireNonNull(taken.get(work)).isTolerated())
                .toList();
        // Keyless rows must be replaced even from a reading that is short, or they would be there twice.
        Predicate<WorkUnit> removes = work ->
                requireNonNull(taken.get(work)).addsUp() || !write.mode().matchesByKey();
        this.replaced = reread.stream().filter(removes).toList();
        reread.stream()
                .filter(removes.negate())
                .filter(work -> !write.mode().replacesTable())
                .findFirst()
                .ifPresent(work -> warn.accept(Setting.DELETES + ": no row of " + work
                        + " was deleted, as its rows do not add up to the source's total."));
    }

    private static WorkUnit extent(WorkUnit work) {
        return new WorkUnit(work.unit(), work.extent());
    }

    boolean arePossible() {
        return write.mode().replacesTable() || !replaced.isEmpty();
    }

    /** Whether every planned work unit vouches for its rows. */
    boolean sparesNothing() {
        return spared.isEmpty();
    }

    /** The columns that decide whether a row is removed, so that rows which agree in them go together. */
    List<ColumnPath> identity(Batch batch) {
        return Stream.concat(
                        Stream.of(MetadataColumns.JOB, MetadataColumns.UNIT, MetadataColumns.WINDOW)
                                .map(ColumnPath::stamp),
                        timeColumn(batch).stream())
                .toList();
    }

    private Optional<ColumnPath> timeColumn(Batch batch) {
        return write.timeField() == null
                        || write.mode().replacesWholeWindows()
                        || write.mode().replacesTable()
                ? Optional.empty()
                : batch.column(write.timeField().path());
    }

    Optional<Dataset<Row>> doomed(Dataset<Row> stored, Batch batch) {
        if (!arePossible()) {
            return Optional.empty();
        }
        Dataset<Row> inScope = inScope(stored, batch);
        Dataset<Row> doomed = batch.selector()
                .filter(keys -> write.mode().matchesByKey())
                .map(keys -> keys.unmatched(inScope, batch.rows()))
                .orElse(inScope);
        Map<List<Object>, Long> going = countByWindow(doomed);
        long gone = going.values().stream().mapToLong(count -> count).sum();
        if (write.mode().replacesTable() && gone > ALWAYS_ALLOWED) {
            long held = inScope.count();
            guardShare(
                    held,
                    write.mode().matchesByKey() ? gone : held - batch.rows().count());
        } else if (write.mode().deletesMissing() && going.values().stream().anyMatch(count -> count > ALWAYS_ALLOWED)) {
            guard(going, countByWindow(inScope));
        }
        return going.isEmpty() ? Optional.empty() : Optional.of(doomed.drop(WINDOW));
    }

    /** The job's stored rows that this run speaks for. */
    private Dataset<Row> inScope(Dataset<Row> stored, Batch batch) {
        Dataset<Row> own = stored.where(functions.col(MetadataColumns.JOB).equalTo(spec.name()));
        return write.mode().replacesTable()
                ? placed(own, Scope.of(spared.stream().map(Removals::extent), null, false), batch)
                        .where(functions.col(WINDOW).isNull())
                : placed(own, scope(), batch).where(functions.col(WINDOW).isNotNull());
    }

    /** The work units that lack a stored row, by one reading whose pages could have shifted. Without keys, a row that has changed is lacking too. */
    Set<WorkUnit> unconfirmed(Supplier<Dataset<Row>> stored, Batch batch) {
        List<WorkUnit> doubtful = (write.mode().replacesTable() ? taken.keySet() : replaced)
                .stream()
                        .filter(work -> requireNonNull(taken.get(work)).needsConfirmation())
                        .toList();
        if (doubtful.isEmpty()) {
            return Set.of();
        }
        Dataset<Row> inScope = inScope(stored.get(), batch);
        Set<List<Object>> lacking = countByWindow(batch.selector()
                        .map(keys -> keys.unmatched(inScope, batch.rows()))
                        .orElseGet(() -> withoutEqual(inScope, batch.rows())))
                .keySet();
        // A snapshot's rows are not placed in its windows.
        return doubtful.stream()
                .filter(work -> lacking.contains(Arrays.asList(
                        work.unit().key(),
                        write.mode().replacesTable() ? null : work.extent().low())))
                .collect(Collectors.toSet());
    }

    private static Dataset<Row> withoutEqual(Dataset<Row> stored, Dataset<Row> rows) {
        Column content = functions.xxhash64(functions.to_json(functions.struct(ColumnPath.all(Stream.of(rows.columns())
                .filter(name -> !name.equals(MetadataColumns.EXTRACTED) && !name.equals(MetadataColumns.WINDOW))
                .toArray(String[]::new)))));
        return stored.withColumn(CONTENT, content).join(rows.select(content.as(CONTENT)), CONTENT, "left_anti");
    }

    /** Stops a snapshot that would replace the whole table by far fewer rows. */
    void guardSnapshot(long storedRows, long staged) {
        if (write.mode().replacesTable() && sparesNothing()) {
            guardShare(storedRows, storedRows - staged);
        }
    }

    private void guardShare(long held, long gone) {
        if (isTooMany(held, gone)) {
            throw new FailedException("This snapshot would lose " + gone + " of its " + held
                    + " rows, so nothing is published. If the source really lost them, run once with"
                    + " --set " + Setting.MAX_DELETED_SHARE
                    + "=1; if the table shrinks by nature, put that into the job.");
        }
    }

    private boolean isTooMany(long held, long gone) {
        return gone > ALWAYS_ALLOWED && gone > held * write.maxDeletedShare();
    }

    private Scope scope() {
        if (write.mode().replacesWholeWindows() || write.timeField() == null) {
            return Scope.of(
                    replaced.stream().map(Removals::extent),
                    null,
                    !spec.planSpec().isRolling());
        }
        Tick tick = spec.planSpec().tick();
        return Scope.of(
                replaced.stream().map(work -> new WorkUnit(work.unit(), work.finished(tick))),
                write.timeField().format(),
                false);
    }

    private Dataset<Row> placed(Dataset<Row> rows, Scope scope, Batch batch) {
        Broadcast<Scope> shared = JavaSparkContext.fromSparkContext(
                        rows.sparkSession().sparkContext())
                .broadcast(scope);
        UDF3<@Nullable String, @Nullable String, @Nullable Object, @Nullable Long> find = (unit, window, time) ->
                shared.value().find(unit, window, time instanceof Double number ? Values.ofDouble(number) : time);
        return rows.withColumn(
                WINDOW,
                functions
                        .udf(find, DataTypes.LongType)
                        // Not to be moved before the filter on the job, nor run twice.
                        .asNondeterministic()
                        .apply(
                                functions.col(MetadataColumns.UNIT),
                                functions.col(MetadataColumns.WINDOW),
                                timeColumn(batch).map(ColumnPath::column).orElse(functions.lit(null))));
    }

    private static Map<List<Object>, Long> countByWindow(Dataset<Row> rows) {
        Map<List<Object>, Long> counts = new HashMap<>();
        rows.groupBy(MetadataColumns.UNIT, WINDOW)
                .count()
                .collectAsList()
                .forEach(row -> counts.put(Arrays.asList(row.get(0), row.get(1)), row.getLong(2)));
        return counts;
    }

    /** A source that answers with too little by mistake must not empty the table. */
    private void guard(Map<List<Object>, Long> going, Map<List<Object>, Long> stored) {
        for (WorkUnit work : replaced) {
            List<Object> window = List.of(work.unit().key(), work.extent().low());
            long held = stored.getOrDefault(window, 0L);
            long gone = write.mode().matchesByKey()
                    ? going.getOrDefault(window, 0L)
                    : held - requireNonNull(taken.get(work)).rows();
            if (isTooMany(held, gone)) {
                throw new FailedException(
                        Setting.DELETES + ": " + gone + " of the " + held + " rows of " + work + " would be"
                                + " deleted, so nothing is published. If the source really lost them, run once with"
                                + " --set " + Setting.MAX_DELETED_SHARE + "=1.");
            }
        }
    }
}
