package dev.saltworks.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.connector.RequestVariables;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.testing.Jobs;
import dev.saltworks.testing.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bounds that are written in local time, without an offset. */
class LocalBoundsTest {
    private static final String PATTERN = "yyyy-MM-dd HH:mm";

    private static StreamSpec job(String zone, Instant from, String more) {
        return Jobs.of("""
            {'sw.timezone': '%s', 'ms.watermark': [{'type': 'datetime', 'range': {'from': '%s', 'to': '-'}}], %s
             'ms.parameters': [{'name': 'from', 'type': 'watermark', 'value': 'low', 'pattern': '%s'},
                               {'name': 'to', 'type': 'watermark', 'value': 'high', 'pattern': '%4$s'}]}""".formatted(zone, from, more, PATTERN));
    }

    @ParameterizedTest
    @CsvSource({
        "UTC+05:00,05:00",
        "UTC+5,05:00",
        "GMT+0530,05:30",
        "UT+01,01:00",
        "+02:00,02:00",
        "Etc/GMT-3,03:00",
        "Asia/Tokyo,09:00",
        "JST,09:00"
    })
    void areInTheJobsZoneHoweverItIsSpelt(String zone, String time) {
        StreamSpec job = job(zone, Instant.parse("2024-06-01T00:00:00Z"), "");
        WorkUnit work = Jobs.plan(job, JobState.NEW, Workspace.NOW).units().get(0);
        assertEquals("2024-06-01 " + time, RequestVariables.of(job, true, work).text("from"));
    }

    /** Runs every few minutes across the change, against sources that take a repeated time for its first pass and for its second. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        America/New_York    | 2024-11-03T06:00:00Z | ``
        America/New_York    | 2024-11-03T06:00:00Z | 'extract.primary.key.fields': 'id',
        America/New_York    | 2024-11-03T06:00:00Z | 'sw.window.end': 'inclusive', 'ms.work.unit.partition': 'hourly',
        Europe/Berlin       | 2024-10-27T01:00:00Z | 'ms.work.unit.partition': 'hourly',
        Australia/Lord_Howe | 2024-04-06T15:00:00Z | ``
        Europe/Berlin       | 2024-03-31T01:00:00Z | ``
        """)
    void askForEveryMinuteWhenTheClocksChange(String zone, Instant change, String more) {
        Instant start = change.minus(Duration.ofHours(3));
        StreamSpec job = job(zone, start, more);
        for (UnaryOperator<ZonedDateTime> source : List.<UnaryOperator<ZonedDateTime>>of(
                ZonedDateTime::withEarlierOffsetAtOverlap, ZonedDateTime::withLaterOffsetAtOverlap)) {
            JobState state = JobState.NEW;
            List<Long> minutes = new ArrayList<>();
            for (long now = 0; now <= 360; now += 15) {
                Plan plan = Jobs.plan(
                        job, state, start.plus(Duration.ofMinutes(now)).toString());
                for (WorkUnit work : plan.units()) {
                    ToLongFunction<String> minute = bound -> Duration.between(
                                    start,
                                    source.apply(LocalDateTime.parse(
                                                            RequestVariables.of(job, true, work)
                                                                    .text(bound),
                                                            DateTimeFormatter.ofPattern(PATTERN))
                                                    .atZone(ZoneId.of(zone)))
                                            .toInstant())
                            .toMinutes();
                    long end = minute.applyAsLong("to") + (job.parameters().inclusiveEnd() ? 1 : 0);
                    LongStream.range(minute.applyAsLong("from"), Math.min(now, end))
                            .forEach(minutes::add);
                }
                state = plan.stateAfter(
                        state, Collections.nCopies(plan.units().size(), new Outcome.Read(1)), job.planSpec());
            }
            assertEquals(
                    LongStream.range(0, 360).boxed().toList(),
                    job.write().keys().isEmpty()
                            ? minutes
                            : minutes.stream().distinct().toList());
        }
    }
}
