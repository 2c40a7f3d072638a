package dev.saltworks.run;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.fetch.Rereads;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.plan.Outcome;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteMode;
import dev.saltworks.state.Intervals;
import dev.saltworks.state.JobState;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Decides which of the fetched work units are published, and what the job's state then is. */
final class Publisher {
    private final StreamRun run;
    private final Planning planning;
    private final StreamSpec spec;
    private final RunRecord record;

    Publisher(StreamRun run) {
        this.run = run;
        this.planning = run.planning();
        this.spec = planning.spec();
        this.record = run.record();
    }

    void append(FetchResult fetched, Map<WorkUnit, UnitProgress> taken) {
        new BatchCommit(run, fetched, taken, () -> {}).commit(planning.state().toJson(), false);
    }

    /** Publishes what was fetched, unless some of it must first be read again. */
    Rereads publish(FetchResult fetched) {
        record.fetched(fetched);
        boolean anyFailed =
                fetched.units().stream().anyMatch(unit -> unit.error().isPresent());
        boolean holdsBack = fetched.stopped().isPresent()
                || (anyFailed
                        && (spec.write().allOrNone() || fetched.units().stream().noneMatch(UnitProgress::succeeded)));
        Map<WorkUnit, UnitProgress> taken =
                fetched.where((work, unit) -> unit.succeeded() && !holdsBack && !wouldDouble(work, unit));
        List<Outcome> outcomes = IntStream.range(0, fetched.units().size())
                .mapToObj(i -> outcome(
                        fetched.units().get(i), taken.containsKey(fetched.work().get(i))))
                .toList();
        JobState state = planning.plan()
                .stateAfter(planning.state(), outcomes, spec.planSpec().tick());
        Map<Unit, Intervals> read = taken.keySet().stream()
                .collect(Collectors.groupingBy(
                        WorkUnit::unit,
                        Collectors.mapping(
                                WorkUnit::interval,
                                Collectors.collectingAndThen(Collectors.toList(), Intervals::new))));
        Json stored = planning.interruptedRun().onto(state, planning, read, record.runId());
        boolean changed =
                !state.equals(planning.state()) || planning.interruptedRun().happened();
        if (holdsBack) {
            if (changed) {
                run.writer().commitState(spec.name(), record.runId(), stored);
            }
            return Rereads.NONE;
        }
        warnOfKeptRows(fetched);
        try {
            return new BatchCommit(run, fetched, taken, () -> run.staging().announce(spec.name(), record.runId(), read))
                    .commit(stored, changed);
        } catch (Exception e) {
            if (FailedException.within(e).isPresent()) {
                // The rows themselves are at fault, and the next run should see what the source has then.
                run.writer().confirm();
                run.staging().discard(spec.name());
            }
            throw e;
        }
    }

    private Outcome outcome(UnitProgress unit, boolean published) {
        return published
                ? new Outcome.Read(unit.pages())
                : unit.error()
                        .<Outcome>map(error -> new Outcome.Failed(spec.forUser(error)))
                        .orElseGet(Outcome.Unread::new);
    }

    private void warnOfKeptRows(FetchResult fetched) {
        WriteMode mode = spec.write().mode();
        Set<WorkUnit> kept = fetched.where((work, unit) -> (unit.isTolerated() || unit.isSkipped())
                        && (mode.replacesTable()
                                || (mode.removesReread() && planning.state().mayHaveRowsOf(work))))
                .keySet();
        if (!kept.isEmpty() && run.writer().rows() > 0) {
            record.warn(
                    "The stored rows of " + kept.iterator().next()
                            + (kept.size() > 1 ? " and " + (kept.size() - 1) + " more" : "")
                            + " were not replaced, and none was deleted, as the reading met an error that the job tolerates. Rows that the source has lost stay until it is read without one.");
        }
    }

    /** A unit that ended in a tolerated error removes no rows, so without keys its new ones would stand beside the old. */
    private boolean wouldDouble(WorkUnit work, UnitProgress unit) {
        WriteMode mode = spec.write().mode();
        boolean doubles = unit.isTolerated()
                && unit.rows() > 0
                && !mode.matchesByKey()
                && (mode.replacesTable() || mode.removesReread())
                && planning.state().mayHaveRowsOf(work);
        if (doubles) {
            record.warn(work
                    + " ended in an error that the job tolerates, so its earlier rows stay and the new ones are not stored. With "
                    + Setting.KEY + " they would be merged.");
        }
        return doubles;
    }
}
