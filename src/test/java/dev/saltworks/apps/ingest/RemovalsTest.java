package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.table.DeltaLog;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemovalsTest extends Scenario {
    private static final String NOW = "2024-06-05T00:00:00Z";
    private static final String SUMS = """
            {'sw.window.whole': true, 'ms.work.unit.partition': 'monthly', 'extract.primary.key.fields': 'query',
             'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-04-01', 'to': 'P0D'}}],
             'ms.parameters': [{'name': 'from', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyy-MM-dd'},
                               {'name': 'to', 'type': 'watermark', 'value': 'high', 'pattern': 'yyyy-MM-dd'}]}""";

    private final Events events = new Events();

    private Json backfill(Json job, String from, String to) {
        return space.run(Workspace.input(job, NOW).with("backfill", Map.of("from", from, "to", to)));
    }

    @Test
    void deletesReachOnlyTheUnitsAndTimeThatWereReadAndNoOtherJobsRows() {
        Instant second = Instant.parse("2024-06-02T12:00:00Z");
        Stream.of("a", "b")
                .forEach(customer -> Stream.of(Events.START, second).forEach(at -> events.add(customer, at)));
        Json job = events.job(server, "a,b").with("sw.deletes", true);
        succeeded(space.ingest(job, NOW));
        events.events.clear();
        events.add("a", second);
        succeeded(space.ingest(job.with("job.name", "other"), NOW));
        events.events.clear();

        Json result = succeeded(space.run(Workspace.input(job, NOW)
                .with("backfill", Map.of("from", "2024-06-02", "to", "2024-06-03"))
                .with("units", Map.of("customer", "a"))));

        assertEquals(1, result.get("rows").get("deleted").number(0));
        assertEquals(List.of("1", "3", "4", "5"), space.cells("id"));
    }

    @Test
    void deletesStopWhenMostOfAWindowWouldGoUntilTheSettingAllowsIt() {
        events.pageSize = 500;
        Json job = events.scatter("a", 300, 4, new Random(1)).job(server, "a").with("sw.deletes", true);
        succeeded(space.ingest(job, NOW));
        events.events.keySet().removeIf(id -> id > 140);
        assertHolds(
                "160 of the 300 rows",
                assertStatus("failed", backfill(job, "2024-06-01", NOW)).get("errors"));
        assertEquals(300, space.rows().size());
        succeeded(backfill(job.with("sw.deletes.max.share", 1), "2024-06-01", NOW));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void deletesStopWhenRowsComeFromOutsideTheirWindow() {
        Json job = events.scatter("a", 8, 4, new Random(1)).job(server, "a").with("sw.deletes", true);
        succeeded(space.ingest(job, NOW));
        events.filter = window -> event -> true;
        assertHolds(
                "outside the window",
                assertStatus("failed", backfill(job, "2024-06-02", "2024-06-03"))
                        .get("errors"));
    }

    @ParameterizedTest
    @CsvSource({
        "empty,SNAPSHOT_APPEND,id",
        "skip,SNAPSHOT_APPEND,id",
        "empty,APPEND_ONLY,''",
        "empty,SNAPSHOT_ONLY,''",
        "skip,SNAPSHOT_ONLY,id"
    })
    void aUnitThatEndedInAToleratedErrorKeepsItsRows(String action, String type, String key) {
        events.add("a", Events.START);
        events.add("b", Events.START);
        Json job = events.job(server, "a,b")
                .with("extract.table.type", type)
                .with("extract.primary.key.fields", key)
                .with("sw.deletes", true)
                .with("ms.grace.period.days", 30)
                .with("sw.responses", json("[{'status': 404, 'action': '" + action + "'}]"));
        succeeded(space.ingest(job, NOW));
        events.events.clear();
        events.add("b", Events.START);
        server.answer =
                request -> Events.customer(request).equals("a") ? Server.reply(404, "gone") : events.apply(request);
        assertHolds(
                "were not replaced, and none was deleted",
                succeeded(space.ingest(job, "2024-06-06")).get("warnings"));
        assertEquals(List.of("1", "3"), space.cells("id"));
    }

    @Test
    void withoutKeysTimeThatIsForgottenAndReadAgainReplacesItsRowsOrWarns() {
        Json job = events.scatter("a", 20, 4, new Random(1)).job(server, "a").with("extract.primary.key.fields", "");
        succeeded(space.ingest(job, NOW));
        Coverage.reset(space, space.request(job, NOW), Optional.of("2024-06-02"), Optional.empty());
        succeeded(space.ingest(job, NOW));
        assertEquals(events.cells(), space.cells("id", "version"));
        assertHolds(
                "appended a second time",
                succeeded(backfill(job.with("sw.time.field", ""), "2024-06-01", NOW))
                        .get("warnings"));
        assertEquals(40, space.rows().size());
    }

    @Test
    void sumsKeepOneRowForEachWindowAndABackfillGrowsToWholeWindows() {
        AtomicInteger clicks = new AtomicInteger(1);
        server.answer = request ->
                Server.json(List.of(Map.of("query", "shoes", "from", request.query("from"), "clicks", clicks.get())));
        succeeded(space.ingest(job(SUMS), NOW));
        clicks.set(2);
        succeeded(backfill(job(SUMS), "2024-05-10", "2024-05-11"));
        assertEquals(List.of("2024-04-01:1", "2024-05-01:2", "2024-06-01:1"), space.cells("from", "clicks"));
    }

    @Test
    void sumsAreNeverReplacedByAPartOfTheirWindow() {
        serve("[{'query': 'shoes'}]");
        succeeded(space.ingest(job(SUMS), NOW));
        Json finer = job(SUMS).with("ms.work.unit.partition", "daily").with("ms.grace.period.days", 1);
        assertHolds(
                "read only a part",
                assertStatus("failed", space.ingest(finer, NOW)).get("errors"));
        assertEquals(3, space.rows().size());
    }

    @ParameterizedTest
    @CsvSource({"'',20", "id,300"})
    void aSnapshotThatWouldLoseMostOfItsRowsStopsUntilTheSettingAllowsIt(String key, int rows) {
        Json job = job("{'extract.is.full': true}").with("extract.primary.key.fields", key);
        server.answer = request -> Server.json(
                IntStream.range(0, 300).mapToObj(id -> Map.of("id", id)).toList());
        succeeded(space.ingest(job));
        server.answer = request -> Server.json(
                IntStream.range(0, rows).mapToObj(id -> Map.of("id", id % 20)).toList());
        assertHolds(
                "would lose 280 of its 300 rows",
                assertStatus("failed", space.ingest(job)).get("errors"));
        assertEquals(300, space.rows().size());
        succeeded(space.ingest(job.with("sw.deletes.max.share", 1)));
        assertEquals(20, space.rows().size());
    }

    @Test
    void anErrorThatBlamesTheCallerIsNeverTheEndOfThePages() {
        Json job = job(
                "{'ms.parameters': [{'name': 'o', 'type': 'pagestart'}], 'sw.responses': [{'status': [403, 404], 'action': 'empty'}]}");
        for (int status : List.of(404, 403)) {
            server.answer =
                    request -> request.query("o") == null ? Server.json(List.of(status)) : Server.reply(status, "no");
            assertEquals(
                    status == 403,
                    succeeded(space.ingest(job)).get("warnings").toString().contains("were not replaced"));
            assertEquals(List.of("404"), space.cells("value"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"[{'id': 1, 'n': 1.5, 'more': true}]", "[{'id': 'text', 'n': 1.5}]"})
    void aRefusedWriteLeavesEvenTheTablesColumnsAlone(String rows) {
        Json job =
                job("{'extract.primary.key.fields': 'id', 'sw.time.field': 'at', 'ms.grace.period.days': 30, 'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-06-01', 'to': '-'}}]}")
                        .with("sw.deletes", rows.contains("more"));
        server.answer = request -> Server.json(IntStream.range(0, 200)
                .mapToObj(id -> Map.of("id", id, "n", 1, "at", "2024-06-02T00:00:00Z"))
                .toList());
        succeeded(space.ingest(job, NOW));
        serve(rows);
        assertHolds(
                rows.contains("more") ? "199 of the 200 rows" : "is a column of type long",
                assertStatus("failed", space.ingest(job, NOW)).get("errors"));
        assertEquals(List.of(0L), new DeltaLog(space.asset().table()).versions());
    }
}
