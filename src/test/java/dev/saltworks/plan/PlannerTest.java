package dev.saltworks.plan;

import static dev.saltworks.testing.Workspace.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.PlanSpecReader;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.testing.Jobs;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static final String NOW = "2024-06-12T18:37:00Z";
    private static final String DAILY = """
            'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-06-08', 'to': '-'}}], 'ms.work.unit.partition': 'daily',
            'ms.parameters': [{'name': 'day', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyy-MM-dd'}]""";

    private JobState state = JobState.NEW;

    /** Plays a run in which the given days fail, and returns the days that it planned. */
    private String run(StreamSpec job, String now, int... failing) {
        Plan plan = Jobs.plan(job, state, now);
        List<Integer> days = plan.units().stream()
                .map(work -> Instant.ofEpochMilli(work.interval().low())
                        .atZone(ZoneOffset.UTC)
                        .getDayOfMonth())
                .toList();
        List<Outcome> outcomes = days.stream()
                .<Outcome>map(day ->
                        IntStream.of(failing).anyMatch(day::equals) ? new Outcome.Failed("down") : new Outcome.Read(1))
                .toList();
        JobState next = plan.stateAfter(state, outcomes, job.planSpec());
        state = JobState.fromJson(Json.parse(next.toJson().toString()));
        assertEquals(next, state);
        return days.toString();
    }

    @Test
    void aKeyedJobReadsTheUnfinishedDayAgainAndAKeylessOneLeavesIt() {
        StreamSpec keyed = Jobs.of("{'extract.primary.key.fields': 'id', " + DAILY + "}");
        assertEquals("[8, 9, 10, 11, 12]", run(keyed, NOW));
        assertEquals("[12]", run(keyed, NOW));
        state = JobState.NEW;
        StreamSpec keyless = Jobs.of("{" + DAILY + "}");
        assertEquals("[8, 9, 10, 11]", run(keyless, NOW));
        assertEquals("[]", run(keyless, NOW));
    }

    @Test
    void aFailedRereadStaysDueAfterTheGracePeriodHasMovedOn() {
        StreamSpec job = Jobs.of("{'ms.grace.period.days': 1, " + DAILY + "}");
        run(job, NOW);
        assertEquals("[11, 12]", run(job, "2024-06-13T01:00:00Z", 11));
        assertEquals("[11, 12, 13]", run(job, "2024-06-14T01:00:00Z"));
        assertEquals("[13]", run(job, "2024-06-14T01:00:00Z"));
    }

    @Test
    void aFractionOfADaysGraceIsFlooredToTheTick() {
        StreamSpec job = Jobs.of("{'ms.grace.period.days': 0.25, " + DAILY + "}");
        run(job, NOW);
        assertEquals("[11]", run(job, NOW));
    }

    @Test
    void underACapAWindowThatKeepsFailingGoesLastAndHoldsUpNoOther() {
        StreamSpec job = Jobs.of("{'ms.work.unit.parallelism.max': 1, " + DAILY + "}");
        assertEquals(
                List.of("[8]", "[9]", "[10]", "[11]", "[8]", "[9]", "[8]"),
                Stream.generate(() -> run(job, NOW, 8, 9)).limit(7).toList());
    }

    @Test
    void underACapEveryRereadGetsItsTurn() {
        run(Jobs.of("{" + DAILY + "}"), NOW);
        StreamSpec job = Jobs.of("{'ms.work.unit.parallelism.max': 1, 'ms.grace.period.days': 3, " + DAILY + "}");
        assertEquals(
                List.of("[9]", "[10]", "[11]", "[9]"),
                Stream.generate(() -> run(job, NOW)).limit(4).toList());
    }

    @Test
    void aCappedBackfillGoesOnWhereItStoppedAndThenStartsAfresh() {
        run(Jobs.of("{" + DAILY + "}"), NOW);
        StreamSpec job = PlanSpecReader.backfill(
                Jobs.of("{'ms.work.unit.parallelism.max': 2, " + DAILY + "}"), "2024-06-08", "2024-06-12");
        assertEquals("[8, 9]", run(job, NOW, 9));
        assertEquals("[10, 11]", run(job, NOW));
        assertEquals("[9]", run(job, NOW));
        assertEquals("[8, 9]", run(job, NOW));
    }

    @Test
    void anUnpartitionedRangeThatMovesWithTheClockIsReadWhole() {
        StreamSpec job = Jobs.of("{'ms.watermark': [{'type': 'datetime', 'range': {'from': 'P3D', 'to': 'P0D'}}]}");
        assertEquals("[9]", run(job, NOW));
        assertEquals("[10]", run(job, "2024-06-13T01:00:00Z"));
        assertHolds(
                "which was never read",
                Jobs.plan(job, state, "2024-06-20T01:00:00Z").warnings());
    }

    @Test
    void theRangeEndsNoLaterThanNow() {
        StreamSpec job = Jobs.of(
                "{'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-06-01', 'to': '2030-01-01'}}]}");
        assertEquals(
                "[2024-06-01T00:00:00Z/" + NOW + "]",
                Jobs.plan(job, JobState.NEW, NOW).units().toString());
    }

    @Test
    void aSnapshotThatCannotBeReadWholeIsRefused() {
        StreamSpec capped = Jobs.of("{'extract.is.full': true, 'ms.work.unit.parallelism.max': 2, " + DAILY + "}");
        assertHolds("must read all 5", assertThrows(RefusedException.class, () -> run(capped, NOW)));
        StreamSpec empty = Jobs.of("{'ms.watermark': [{'name': 'c', 'type': 'unit', 'units': []}]}");
        assertHolds("would empty the table", assertThrows(RefusedException.class, () -> run(empty, NOW)));
    }

    private static StreamSpec manyUnits(int units, String from) {
        return Jobs.of("{'ms.work.unit.partition': 'daily', 'ms.watermark': [{'type': 'datetime', 'range': {'from': '"
                + from + "', 'to': 'P0D'}}, {'name': 'c', 'type': 'unit', 'units': "
                + IntStream.range(0, units).boxed().toList() + "}]}");
    }

    @Test
    void theCoverageOfAMillionWorkUnitsTakesUnderTwoMegabytes() {
        StreamSpec job = manyUnits(10_000, "P100D");
        Plan plan = Jobs.plan(job, JobState.NEW, NOW);
        assertEquals(1_000_000, plan.units().size());
        JobState after =
                plan.stateAfter(JobState.NEW, Collections.nCopies(1_000_000, new Outcome.Read(7)), job.planSpec());
        assertTrue(after.toJson().toString().length() < 2_000_000);
        assertEquals(List.of(), Jobs.plan(job, after, NOW).units());
    }

    @Test
    void overTenMillionWorkUnitsAreRefusedWithAdvice() {
        assertHolds(
                "Use a coarser grain",
                assertThrows(RefusedException.class, () -> run(manyUnits(10_000, "P1001D"), NOW)));
    }
}
