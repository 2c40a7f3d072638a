package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.holdenkarau.spark.testing.JavaDatasetSuiteBase;
import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.schema.Values;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.Events.Event;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SkewTest extends Scenario {
    private static final String NOW = "2024-06-11T00:00:00Z";
    private static final String ID_RANGE = "{'low': 'minId', 'high': 'maxId', 'from': 0, 'to': 5000}";

    private final Events events = new Events();
    private final Random random = new Random(1);

    private static String cutBy(Json result) {
        return result.get("skew").get("split").items().stream()
                .map(unit -> unit.get("unit").get("customer").text() + " by "
                        + unit.get("by").text())
                .findFirst()
                .orElse("none");
    }

    private Dataset<Row> table(String path) {
        return new Assets(space).load(Spark::session, AssetPath.parse(path)).rows();
    }

    /** Each seed draws the sizes, a burst, the page size, the order of rows, the connections and the server's bounds. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void splitAndUnsplitRunsGiveTheSameRows(int seed) {
        Random draw = new Random(seed * 7919L);
        events.paging = List.of(Events.Paging.values()).get(seed % 3);
        events.pageSize = 5 + draw.nextInt(10);
        events.order = List.of(
                        events.order,
                        events.order.reversed(),
                        Comparator.comparing((Event event) -> Values.hash(event.id())))
                .get(seed / 3 % 3);
        events.scatter("huge", 900 + draw.nextInt(600), 10, draw).scatter("small", draw.nextInt(40), 10, draw);
        IntStream.range(0, draw.nextInt(300))
                .forEach(i -> events.add("huge", Events.START.plusSeconds(400_000 + draw.nextInt(3))));
        if (draw.nextBoolean()) {
            events.filter = window -> event ->
                    event.at().toEpochMilli() > window.low() && event.at().toEpochMilli() < window.high();
        }
        Json job = events.job(server, "huge,small,none").with("sw.connections", 4 + draw.nextInt(8));

        Json split = succeeded(space.ingest(job.with("sw.engine", seed % 2 == 0 ? "spark" : "local"), NOW));
        Json whole = succeeded(space.ingest(job.with("sw.skew", "off").with("sw.asset", "whole:1.0:1:/"), NOW));

        assertEquals(events.paging == Events.Paging.CURSOR ? "huge by time" : "huge by position", cutBy(split));
        assertEquals("none", cutBy(whole));
        assertEquals(events.cells(), space.cells("id", "version"));
        new JavaDatasetSuiteBase().assertDataFrameNoOrderEquals(table("whole:1.0:1:/"), table(Workspace.ASSET));
    }

    @Test
    void aUnitThatWasHugeBeforeIsCutBeforeItsFirstRequest() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.scatter("huge", 2000, 10, random).job(server, "huge");
        succeeded(space.ingest(job, "2024-06-06T00:00:00Z"));
        server.asked.clear();
        succeeded(space.ingest(job, NOW));
        assertTrue(server.asked.stream()
                .allMatch(request ->
                        Events.window(request).length() < Duration.ofDays(2).toMillis()));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @ParameterizedTest
    @EnumSource(Events.Paging.class)
    void aQueryOverTheCapIsCutByTimeAndThenByIds(Events.Paging paging) {
        events.paging = paging;
        events.cap = 50;
        events.scatter("huge", 400, 10, random);
        IntStream.range(0, 120).forEach(i -> events.add("huge", Events.START.plusSeconds(500)));
        Json job = events.job(server, "huge").with("sw.result.cap", 50).with("sw.skew", "off");
        assertHolds(
                "sw.split.range", assertStatus("failed", space.ingest(job, NOW)).get("errors"));
        succeeded(space.ingest(job.with("sw.split.range", json(ID_RANGE)), NOW));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void whereTimeCannotBeCutARangeOfIdsIs() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.scatter("huge", 1500, 10, random).job(server, "huge").with("sw.time.field", "");
        Json whole = succeeded(space.ingest(job.with("sw.asset", "whole:1.0:1:/"), NOW));
        assertHolds("give the job sw.time.field", whole.get("warnings"));
        assertEquals("huge by range", cutBy(succeeded(space.ingest(job.with("sw.split.range", json(ID_RANGE)), NOW))));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void aSourceThatIgnoresTheRangeOfIdsFailsRatherThanMultiplyItsRows() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.scatter("huge", 1500, 10, random).job(server, "huge").with("extract.primary.key.fields", "");
        Json result = space.ingest(job.with("sw.split.range", json(ID_RANGE.replace("Id", "Unknown"))), NOW);
        assertHolds(
                "different ranges of ids give the same rows",
                assertStatus("failed", result).get("errors"));
    }

    @Test
    void withoutKeysEqualRowsInOnePageAreKeptAndARowThatTwoPagesShareFails() {
        Json job = job(
                "{'ms.data.field': 'data', 'ms.total.count.field': 'total', 'ms.parameters': [{'name': 'o', 'type': 'pagestart'}]}");
        server.answer = request ->
                Server.json(Map.of("total", 4, "data", request.query("o") == null ? List.of(1, 1) : List.of(2, 3)));
        succeeded(space.ingest(job));
        server.answer = request ->
                Server.json(Map.of("total", 4, "data", request.query("o") == null ? List.of(1, 2) : List.of(2, 3)));
        assertHolds(
                "3 distinct rows came, and the total is 4",
                assertStatus("failed", space.ingest(job)).get("errors"));
        assertEquals(List.of("1", "1", "2", "3"), space.cells("value"));
    }

    @Test
    void emptyPagesWithoutEndAreGivenUpByName() {
        server.answer = request -> Server.json(Map.of("data", List.of(), "next", server.asked.size()));
        Json result = space.ingest(
                job(
                        "{'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'}, 'ms.parameters': [{'name': 'c', 'type': 'session'}]}"));
        assertHolds("1000 empty pages in a row", assertStatus("failed", result).get("errors"));
    }

    @Test
    void aSourceThatIgnoresTheBoundsIsReadWholeRatherThanOverAndOver() {
        events.paging = Events.Paging.CURSOR;
        events.filter = window -> event -> true;
        Json result =
                succeeded(space.ingest(events.scatter("huge", 1500, 10, random).job(server, "huge"), NOW));
        assertHolds("not cut by time", result.get("warnings"));
        assertEquals(events.cells(), space.cells("id", "version"));
        assertTrue(server.asked.size() < 2 * 150, server.asked.size() + " requests");
    }

    /** The source sorts by when a row was last changed, so each update shifts the rows behind it past the reader. */
    @ParameterizedTest
    @CsvSource({"auto,8,true", "off,8,true", "off,8,false", "auto,100000,true", "off,100000,true", "off,100000,false"})
    void aSourceThatChangesWhilePagedLosesNoRowThatItHeldThroughoutOrFails(
            String skew, int changingRequests, boolean total) {
        events.order = Comparator.comparing(Event::version).thenComparing(Event::id);
        Json job = events.scatter("huge", 300, 10, random)
                .job(server, "huge")
                .with("sw.skew", skew)
                .with("ms.total.count.field", total ? "total" : "");
        List<String> held = events.events.keySet().stream().map(String::valueOf).toList();
        server.answer = request -> {
            if (server.asked.size() <= changingRequests) {
                events.update(1 + random.nextInt(20));
                if (server.asked.size() % 3 == 0) {
                    events.add("huge", Events.START);
                }
            }
            return events.apply(request);
        };
        Json result = space.ingest(job, NOW);
        if (changingRequests < 100 || result.get("status").text().equals("succeeded")) {
            succeeded(result);
            assertTrue(space.cells("id").containsAll(held));
        } else {
            String errors = assertStatus("failed", result).get("errors").toString();
            assertTrue(errors.matches(".*(do not add up, on a second reading too|repeats an earlier page).*"), errors);
            assertEquals(List.of(), space.rows());
        }
    }

    @Test
    void aStillSourceMayRepeatAKeyAcrossPagesAndAnEstimatedTotalOnlyWarns() {
        String paging =
                "'ms.data.field': 'data', 'ms.total.count.field': 'total', 'ms.parameters': [{'name': 'o', 'type': 'pagestart'}], 'extract.primary.key.fields': 'id'";
        AtomicInteger total = new AtomicInteger(2);
        server.answer = request -> Server.json(Map.of(
                "total",
                total.get(),
                "data",
                request.number("o", 0) < 2 ? List.of(Map.of("id", 1, "v", request.number("o", 0))) : List.of()));
        succeeded(space.ingest(job("{" + paging + "}")));
        assertEquals(List.of("1:1"), space.cells("id", "v"));
        total.set(9);
        Json result = succeeded(space.ingest(job("{'sw.total.check': 'warn', " + paging + "}"), "2024-07-01"));
        assertHolds("rows may be missing", result.get("warnings"));
    }
}
