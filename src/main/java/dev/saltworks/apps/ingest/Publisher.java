package dev.saltworks.apps.ingest;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.fetch.Rereads;
import dev.saltworks.fetch.Staging;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Change;
import dev.saltworks.lake.CommitIntent;
import dev.saltworks.lake.LatestRowSelector;
import dev.saltworks.lake.Origin;
import dev.saltworks.lake.Provenance;
import dev.saltworks.lake.TableMaintenance;
import dev.saltworks.plan.Outcome;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.staging.Parallel;
import dev.saltworks.staging.Segment;
import dev.saltworks.state.Intervals;
import dev.saltworks.state.JobState;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Decides which of the fetched work units are published, and commits their rows with the job's new state. */
public final class Publisher {
    private final AssetWriter writer;
    private final Staging staging;
    private final Planning planning;
    private final FetchCoordinator.Stream run;
    private final RunRecord record;
    private final StreamSpec spec;
    private final Platform platform;
    private final Parallel parallel;

    public Publisher(JobRun frame, Planning planning, FetchCoordinator.Stream run) {
        this.writer = frame.writer();
        this.staging = frame.staging();
        this.planning = planning;
        this.run = run;
        this.record = frame.record();
        this.spec = run.spec();
        this.platform = frame.context();
        this.parallel = frame.engine().executor();
    }

    /** Commits these rows whatever became of the others, and covers no time. */
    public void append(FetchResult fetched, Map<WorkUnit, UnitProgress> taken) {
        publish(fetched, taken, planning.state().toJson(), false);
    }

    /** Publishes what was fetched, unless some of it must first be read again. */
    Rereads publish(FetchResult fetched) {
        record.fetched(fetched);
        List<WorkUnit> work = planning.plan().units();
        boolean anyFailed =
                fetched.units().stream().anyMatch(unit -> unit.error().isPresent());
        boolean holdsBack = fetched.stopped().isPresent()
                || (anyFailed
                        && (spec.write().allOrNone() || fetched.units().stream().noneMatch(UnitProgress::succeeded)));
        Map<WorkUnit, UnitProgress> taken = new LinkedHashMap<>();
        List<Outcome> outcomes = new ArrayList<>();
        for (int i = 0; i < work.size(); i++) {
            UnitProgress unit = fetched.units().get(i);
            if (unit.succeeded() && !holdsBack && !wouldDouble(work.get(i), unit)) {
                taken.put(work.get(i), unit);
                outcomes.add(new Outcome.Read(unit.pages()));
            } else {
                outcomes.add(unit.error()
                        .<Outcome>map(error -> new Outcome.Failed(spec.forUser(error)))
                        .orElseGet(Outcome.Unread::new));
            }
        }
        JobState state = planning.plan()
                .stateAfter(planning.state(), outcomes, spec.planSpec().tick());
        Json stored = planning.interruptedRun()
                .onto(state, planning, holdsBack ? Map.of() : intervals(taken.keySet()), record.runId());
        boolean changed =
                !state.equals(planning.state()) || planning.interruptedRun().happened();
        if (holdsBack) {
            commitState(stored, changed);
            return Rereads.NONE;
        }
        warnOfKeptRows(work, fetched);
        try {
            return publish(fetched, taken, stored, changed);
        } catch (Exception e) {
            if (FailedException.within(e).isPresent()) {
                // The rows themselves are at fault, and the next run should see what the source has then.
                writer.confirm();
                staging.discard(spec.name());
            }
            throw e;
        }
    }

    private void warnOfKeptRows(List<WorkUnit> work, FetchResult fetched) {
        List<WorkUnit> tolerated = IntStream.range(0, work.size())
                .filter(i -> fetched.units().get(i).isTolerated()
                        || fetched.units().get(i).isSkipped())
                .mapToObj(work::get)
                .filter(each -> spec.write().mode().replacesTable()
                        || (spec.write().mode().removesReread()
                                && planning.state().mayHaveRowsOf(each)))
                .toList();
        if (!tolerated.isEmpty() && writer.rows() > 0) {
            record.warn(
                    "The stored rows of " + tolerated.get(0)
                            + (tolerated.size() > 1 ? " and " + (tolerated.size() - 1) + " more" : "")
                            + " were not replaced, and none was deleted, as the reading met an error that the job tolerates. Rows that the source has lost stay until it is read without one.");
        }
    }

    /** A unit that ended in a tolerated error removes no rows, so without keys its new ones would stand beside the old. */
    private boolean wouldDouble(WorkUnit work, UnitProgress unit) {
        WriteSpec write = spec.write();
        boolean doubles = unit.isTolerated()
                && unit.rows() > 0
                && !write.mode().matchesByKey()
                && (write.mode().replacesTable() || write.mode().removesReread())
                && planning.state().mayHaveRowsOf(work);
        if (doubles) {
            record.warn(work + " ended in an error that the job tolerates, so its earlier rows stay and the new ones"
                    + " are not stored. With " + Setting.KEY + " they would be merged.");
        }
        return doubles;
    }

    static Map<Unit, Intervals> intervals(Collection<WorkUnit> work) {
        return work.stream()
                .collect(Collectors.groupingBy(
                        WorkUnit::unit,
                        Collectors.mapping(
                                WorkUnit::interval,
                                Collectors.collectingAndThen(Collectors.toList(), Intervals::new))));
    }

    private void commitState(Json state, boolean changed) {
        if (changed) {
            writer.commitState(spec.name(), record.runId(), state);
        }
    }

    private Rereads publish(FetchResult fetched, Map<WorkUnit, UnitProgress> taken, Json state, boolean stateChanged) {
        Removals removals = new Removals(planning, taken, record::warn);
        long staged = taken.values().stream()
                .flatMap(UnitProgress::segments)
                .mapToLong(Segment::rows)
                .sum();
        boolean onlyAdds = writer.rows() == 0 || (staged == 0 && !removals.arePossible());
        if (onlyAdds && staged == 0 && planning.asset().active().isPresent()) {
            // Even an unchanged state is committed if anything was read, since the commit is what consumes the staging.
            announce(taken);
            commitState(state, stateChanged || !taken.isEmpty());
            published(AssetWriter.Counts.NONE);
            return Rereads.NONE;
        }
        removals.guardSnapshot(writer.rows(), staged);
        Batch batch = new Batch(
                writer,
                run,
                fetched.batchOf(taken),
                parallel,
                record,
                planning.asset().rejected(record.runId()));
        Rereads rereads = onlyAdds ? Rereads.NONE : rereads(taken, batch, removals);
        if (!rereads.isEmpty()) {
            return rereads;
        }
        Change change = onlyAdds ? new Change.Append(batch.clustered()) : change(batch, removals);
        batch.slowness().map(spec::forUser).ifPresent(platform.progress()::event);
        announce(taken);
        AssetWriter.Counts counts = commit(change, state);
        batch.report();
        published(counts);
        if (spec.write().upkeep() && !counts.equals(AssetWriter.Counts.NONE)) {
            try {
                TableMaintenance.afterRevision(platform, writer, batch.layout());
            } catch (Exception e) { // Spark throws checked exceptions that it does not declare.
                record.warn("The run is published, but the table's files could not be tidied: "
                        + FailedException.explain(e));
            }
        }
        return Rereads.NONE;
    }

    private void announce(Map<WorkUnit, UnitProgress> taken) {
        if (!(planning.order().job().egress().isPresent())) {
            staging.announce(spec.name(), record.runId(), intervals(taken.keySet()));
        }
    }

    private Rereads rereads(Map<WorkUnit, UnitProgress> taken, Batch batch, Removals removals) {
        Set<WorkUnit> outdated = batch.selector()
                .filter(keys -> spec.write().mode().matchesByKey())
                .map(keys -> OutdatedStaging.among(taken, batch.rows(), keys, writer))
                .orElse(Set.of());
        return new Rereads(outdated, outdated.isEmpty() ? removals.unconfirmed(writer.table()::read, batch) : Set.of());
    }

    private void published(AssetWriter.Counts counts) {
        record.published(counts);
        writer.upToDateWith(planning.upstream());
    }

    private AssetWriter.Counts commit(Change change, Json state) {
        boolean alone = change instanceof Change.Replace;
        if (alone && !Set.of(spec.name()).containsAll(writer.lastRuns().keySet())) {
            record.warn("This snapshot replaced the rows of the asset's other jobs too, and their coverage is reset.");
        }
        Instant dataTime = planning.order()
                .dataTime()
                .or(planning.asset()::dataTime)
                .orElse(planning.order().now());
        List<AssetPath> upstream = Stream.concat(writer.inherited().stream(), planning.upstream().stream())
                .toList();
        Provenance provenance = new Provenance(
                record.runId(),
                // Retention counts from this, so it is never the job's own "now".
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                dataTime,
                new Origin(
                        Origin.APPLICATION,
                        planning.order().job().egress().isPresent() ? "egress" : "ingest",
                        spec.arguments(),
                        upstream));
        return writer.commit(
                change,
                new CommitIntent(
                        provenance,
                        CommitIntent.Revises.ON_CHANGE,
                        run.start().toEpochMilli(),
                        spec.write().retentionDays(),
                        alone),
                Map.of(spec.name(), state));
    }

    private Change change(Batch batch, Removals removals) {
        if (spec.write().mode().replacesTable() && removals.sparesNothing()) {
            if (batch.mayHaveRepeatedKeys()) {
                removals.guardSnapshot(writer.rows(), batch.rows().count());
            }
            return new Change.Replace(batch.clustered());
        }
        Optional<Dataset<Row>> doomed = removals.doomed(writer.table().read(), batch);
        Optional<LatestRowSelector> selector =
                batch.selector().filter(keys -> spec.write().mode().matchesByKey());
        if (selector.isPresent()) {
            return new Change.Upsert(
                    batch.rows(),
                    selector.get(),
                    doomed,
                    writer.rows() > batch.layout().rowsPerFile());
        }
        return doomed.<Change>map(rows -> new Change.Exchange(batch.rows(), rows, removals.identity(batch)))
                .orElseGet(() -> new Change.Append(batch.rows()));
    }
}
