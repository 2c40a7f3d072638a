package dev.saltworks.plan;

import dev.saltworks.api.Json;
import dev.saltworks.spec.Tick;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that a later run must know of a job's earlier ones.
 *
 * @param number how many runs have changed it
 * @param horizon no row of the job was asked for beyond this instant, whatever the coverage says
 */
public record JobState(long number, long horizon, Map<Unit, UnitState> units) {
    public static final JobState NEW = new JobState(0, Long.MIN_VALUE, Map.of());

    /** A unit that takes no more pages than this for each work unit is not worth remembering. */
    private static final int SMALL = 4;

    public UnitState of(Unit unit) {
        return units.getOrDefault(unit, UnitState.NEW);
    }

    /** Whether an earlier run may have stored rows of it, whatever the coverage says. */
    public boolean mayHaveRowsOf(WorkUnit work) {
        return work.edition() != null
                ? !of(work.unit()).edition().isEmpty()
                : work.interval().low() < horizon;
    }

    public boolean hasCoverage() {
        return units.values().stream().anyMatch(unit -> !unit.covered().isEmpty());
    }

    /** The state after a run, whose outcomes are in the order of the plan's units. */
    public JobState after(Plan plan, List<Outcome> outcomes, Tick tick) {
        Map<Unit, Tally> tallies = new LinkedHashMap<>();
        plan.rereads().keySet().forEach(unit -> tallies.put(unit, new Tally()));
        long highest = horizon;
        for (int i = 0; i < outcomes.size(); i++) {
            WorkUnit work = plan.units().get(i);
            tallies.computeIfAbsent(work.unit(), unit -> new Tally()).add(work, outcomes.get(i), tick);
            if (outcomes.get(i) instanceof Outcome.Read) {
                highest = Math.max(highest, tick.ceil(work.interval().high()));
            }
        }
        Map<Unit, UnitState> next = new LinkedHashMap<>(units);
        tallies.forEach((unit, tally) -> next.put(unit, tally.onto(of(unit), plan, unit, number)));
        String backfill = plan.backfill();
        if (backfill != null && plan.deferred() == 0 && outcomes.stream().allMatch(Outcome.Read.class::isInstance)) {
            next.replaceAll((unit, state) -> finish(state, backfill));
        }
        next.values().removeIf(UnitState.NEW::equals);
        return next.equals(units) && highest == horizon ? this : new JobState(number + 1, highest, next);
    }

    /** A finished backfill is forgotten, so that the same command reads the range afresh. */
    private static UnitState finish(UnitState state, String backfill) {
        Map<String, Intervals> others = new TreeMap<>(state.backfills());
        others.remove(backfill);
        return state.withBackfills(others);
    }

    /** As if the chosen units had never read this time. */
    public JobState forgetting(Predicate<Unit> chosen, Interval time) {
        Map<Unit, UnitState> next = new LinkedHashMap<>(units);
        next.replaceAll((unit, state) -> chosen.test(unit) ? state.forgetting(Intervals.of(time)) : state);
        next.values()
                .removeIf(state -> state.covered().isEmpty()
                        && state.error().isEmpty()
                        && state.edition().isEmpty());
        return new JobState(number + 1, horizon, next);
    }

    /** As if these had been read. */
    public JobState having(List<WorkUnit> read) {
        Map<Unit, UnitState> next = new LinkedHashMap<>(units);
        read.forEach(work -> next.put(
                work.unit(), next.getOrDefault(work.unit(), UnitState.NEW).having(work)));
        return new JobState(number + 1, horizon, next);
    }

    public Json toJson() {
        return Json.object()
                .with("number", number)
                .with("horizon", horizon == Long.MIN_VALUE ? null : Instant.ofEpochMilli(horizon))
                .with(
                        "units",
                        units.entrySet().stream()
                                .map(entry -> entry.getValue().toJson(entry.getKey()))
                                .toList());
    }

    public static JobState fromJson(Json json) {
        Map<Unit, UnitState> units = new LinkedHashMap<>();
        json.get("units").items().forEach(unit -> units.put(Unit.fromJson(unit.get("unit")), UnitState.fromJson(unit)));
        long horizon =
                json.has("horizon") ? Instant.parse(json.get("horizon").text()).toEpochMilli() : Long.MIN_VALUE;
        return new JobState(json.get("number").number(0), horizon, units);
    }

    /** What one run did for one unit. */
    private static final class Tally {
        final List<Interval> asked = new ArrayList<>();
        final List<Interval> read = new ArrayList<>();
        final List<Interval> failed = new ArrayList<>();

        @Nullable
        String error;

        long pages;
        long millis;

        @Nullable
        WorkUnit listed;

        void add(WorkUnit work, Outcome outcome, Tick tick) {
            if (outcome instanceof Outcome.Read done) {
                asked.add(work.interval());
                listed = work.edition() == null ? null : work;
                read.add(work.finished(tick));
                pages += done.pages();
                millis += tick.ceil(work.interval().high()) - work.interval().low();
            } else if (outcome instanceof Outcome.Failed failure) {
                failed.add(work.interval());
                error = failure.error();
            }
        }

        UnitState onto(UnitState before, Plan plan, Unit unit, long number) {
            Intervals done = new Intervals(read);
            Intervals failures = new Intervals(failed);
            Map<String, Intervals> backfills = new TreeMap<>(before.backfills());
            if (plan.backfill() != null && !asked.isEmpty()) {
                backfills.merge(plan.backfill(), new Intervals(asked), Intervals::plus);
            }
            if (listed != null) {
                return before.having(listed).withBackfills(backfills);
            }
            double perDay = pages <= (long) SMALL * read.size()
                    ? 0
                    : Math.ceil(100.0 * pages * Duration.ofDays(1).toMillis() / millis) / 100;
            return new UnitState(
                    before.covered().plus(done),
                    before.debts()
                            .plus(number, plan.rereads().getOrDefault(unit, Intervals.NONE))
                            .minus(done),
                    before.failed().minus(new Intervals(asked).plus(failures)).plus(number, failures),
                    error == null ? before.error() : error,
                    backfills,
                    read.isEmpty() ? before.pagesPerDay() : perDay,
                    before.edition());
        }
    }
}
