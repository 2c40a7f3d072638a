package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.run.Planning;
import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.Death;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest extends Scenario {
    private static final String FIRST = "2024-06-03T00:00:00Z";
    private static final String SECOND = "2024-06-05T00:00:00Z";

    private final Events events = new Events().scatter("a", 60, 4, new Random(1));

    private void dieAt(String step, Json job, String now) {
        assertTrue(Death.at(step, space, job, now));
    }

    static Stream<org.junit.jupiter.params.provider.Arguments> stepsAndKeys() {
        return Death.STEPS.stream()
                .flatMap(step ->
                        Stream.of("id", "").map(key -> org.junit.jupiter.params.provider.Arguments.of(step, key)));
    }

    @ParameterizedTest
    @MethodSource("stepsAndKeys")
    void aCommitThatDiesAtAnyStepIsWholeOrAbsentAndTheSameCommandFinishesIt(String step, String key) {
        Json job =
                events.job(server, "a").with("extract.primary.key.fields", key).with("sw.time.field", "");
        for (String now : List.of(FIRST, SECOND)) {
            List<String> before = space.cells("id");
            dieAt(step, job, now);
            boolean covered =
                    Planning.of(space, space.request(job, now)).plan().units().isEmpty();
            assertEquals(covered, !space.cells("id").equals(before), "rows and coverage change together");
            server.asked.clear();
            succeeded(space.ingest(job, now));
            assertEquals(List.of(), server.asked, "what is staged is not fetched again");
        }
        assertEquals(events.cells(), space.cells("id", "version"));
        assertEquals(1, space.asset().require(null).number());
        assertEquals(List.of(), space.asset().staging().list());
    }

    private Json failOnTheFourthPage() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a").with("sw.skew", "off");
        events.failing = request -> request.number("cursor", 0) == 30;
        assertStatus("failed", space.ingest(job, SECOND));
        events.failing = request -> false;
        server.asked.clear();
        return job.with("ms.watermark", job.get("ms.watermark").mapText(text -> text.equals("-") ? SECOND : text));
    }

    private void assertFinishesFrom(int cursor, Json input) {
        succeeded(space.run(input));
        assertEquals(cursor, server.asked.get(0).number("cursor", 0));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void aFailedRunGoesOnInTheMiddleOfItsCursor() {
        assertFinishesFrom(30, Workspace.input(failOnTheFourthPage(), "2024-06-05T23:00:00Z"));
    }

    @Test
    void aLongReadingGoesOnAlthoughItsRangeHasGrownSince() {
        events.paging = Events.Paging.CURSOR;
        events.pageSize = 1;
        Json job = events.job(server, "a").with("sw.skew", "off");
        events.failing = request -> request.number("cursor", 0) == 50;
        assertStatus("failed", space.ingest(job, SECOND));
        events.failing = request -> false;
        events.add("a", Instant.parse(SECOND).plusSeconds(60));
        server.asked.clear();
        succeeded(space.ingest(job, "2024-06-05T01:00:00Z"));
        assertEquals(10 + 1, server.asked.size());
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void aRereadThatCameBackEmptyIsConsumedLikeAnyOther() {
        Json job = events.job(server, "b").with("ms.grace.period.days", 1);
        succeeded(space.ingest(job, SECOND));
        succeeded(space.ingest(job, SECOND));
        events.add("b", Instant.parse(SECOND).minusSeconds(60));
        succeeded(space.ingest(job, SECOND));
        assertEquals(List.of("61"), space.cells("id"));
    }

    @Test
    void anExpiredCursorThatTheJobToleratesDoesNotPassForTheEnd() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a")
                .with("sw.skew", "off")
                .with("ms.http.statuses", Map.of("warning", List.of(404)));
        events.failing = request -> request.number("cursor", 0) == 30;
        assertStatus("failed", space.ingest(job, SECOND));
        events.failing = request -> false;
        server.asked.clear();
        server.answer =
                request -> server.asked.size() == 1 ? Server.reply(404, "no such cursor") : events.apply(request);
        assertFinishesFrom(30, Workspace.input(job, SECOND));
    }

    @Test
    void stagingIsNotReusedAfterADayOnTheWallClock() {
        Json job = failOnTheFourthPage();
        long old = Instant.now().minus(Duration.ofHours(25)).toEpochMilli();
        for (StoragePath entry :
                space.asset().staging().list().get(0).child("journal").list()) {
            entry.write(new String(entry.read().orElseThrow(), UTF_8)
                    .replaceAll("\"stagedAt\":\\d+", "\"stagedAt\":" + old)
                    .getBytes(UTF_8));
        }
        assertFinishesFrom(0, Workspace.input(job, SECOND));
    }

    @Test
    void aRunWithAnOldNowGetsFurtherEachTimeUnderAQuota() {
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a").with("sw.skew", "off");
        succeeded(space.ingest(job.with("job.name", "later"), "2025-01-01"));
        events.failing = request -> server.asked.size() > 4;
        for (String status : List.of("failed", "succeeded")) {
            server.asked.clear();
            assertStatus(status, space.ingest(job, SECOND));
        }
    }

    @Test
    void whatABackfillHasStagedNeverReplacesAVersionThatWasPublishedSince() {
        events.events.clear();
        long id = events.add("a", Events.START).id();
        Json job = events.job(server, "a,b");
        succeeded(space.ingest(job, FIRST));
        Json backfill = Workspace.input(job, FIRST).with("backfill", Map.of("from", "2024-06-01", "to", "2024-06-02"));
        events.failing = request -> Events.customer(request).equals("b");
        assertStatus("failed", space.run(backfill));
        events.failing = request -> false;
        events.events.put(id, new Events.Event(id, "a", Instant.parse(FIRST).plusSeconds(60), 1));
        succeeded(space.ingest(job, SECOND));
        succeeded(space.run(backfill));
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @ParameterizedTest
    @CsvSource({"storing the revision,false", "cleaning up,false", "moving the head,true"})
    void aKeylessRereadThatDiesAfterDeltasCommitIsAppendedOnce(String step, boolean backfills) {
        Json job = events.job(server, "a")
                .with("extract.primary.key.fields", "")
                .with("sw.time.field", "")
                .with("ms.grace.period.days", 30);
        succeeded(space.ingest(job, SECOND));
        Json again = job.with("ms.backfill", backfills);
        dieAt(step, again, SECOND);
        assertHolds(
                "was cut off after it had published",
                succeeded(space.ingest(again, SECOND)).get("warnings"));
        assertEquals(2 * 60, space.rows().size());
        succeeded(space.ingest(again, SECOND));
        assertEquals(3 * 60, space.rows().size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theProgressNamesARequestThatHangs(boolean onSpark) {
        if (onSpark) {
            space.onSpark();
        }
        AtomicReference<String> status = new AtomicReference<>();
        server.answer = request -> new MockResponse.Builder()
                .onResponseStart(mockwebserver3.SocketEffect.Stall.INSTANCE)
                .build();
        space.onStatus = line -> {
            if (line.contains("waiting")) {
                status.set(line);
                space.stopping = true;
            }
        };
        assertStatus(
                "failed",
                space.ingest(
                        job("{'sw.retries': 0, 'ms.parameters': [{'name': 'key', 'value': '${env:CASE_SECRET}'}]}")));
        assertHolds(" s for GET " + server.base() + "/items?key=***", status.get());
    }

    @Test
    void stagingIsNotReusedForOtherRequests() {
        assertFinishesFrom(
                0,
                Workspace.input(
                        failOnTheFourthPage().with("ms.http.request.headers", Map.of("X-Version", "2")), SECOND));
    }

    @Test
    void aBackfillDoesNotReuseAnOrdinaryRunsStaging() {
        assertFinishesFrom(
                0,
                Workspace.input(failOnTheFourthPage(), SECOND)
                        .with("backfill", Map.of("from", "2024-06-01", "to", SECOND)));
        assertEquals(List.of(), space.asset().staging().list());
    }

    @Test
    void aCursorThatHasExpiredSinceIsGivenUpForAFreshStart() {
        Json job = failOnTheFourthPage();
        server.answer =
                request -> server.asked.size() == 1 ? Server.reply(400, "cursor expired") : events.apply(request);
        assertFinishesFrom(30, Workspace.input(job, SECOND));
        assertEquals(1 + 6, server.asked.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWaitThatIsTooLongStopsTheRunAndLeavesItResumable(boolean onSpark) {
        if (onSpark) {
            space.onSpark();
        }
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a").with("sw.skew", "off");
        server.answer = request ->
                server.asked.size() == 3 ? Server.reply(429, "quota", "Retry-After", "86400") : events.apply(request);
        assertHolds(
                "asks for a wait of 86400 s",
                assertStatus("failed", space.ingest(job, SECOND)).get("errors"));
        server.asked.clear();
        server.answer = events;
        assertFinishesFrom(20, Workspace.input(job, SECOND));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStopBreaksOffARequestThatHangsAndKeepsThePagesBeforeIt(boolean onSpark) {
        if (onSpark) {
            space.onSpark();
        }
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a").with("sw.skew", "off").with("sw.timeout.seconds", 3600);
        server.answer = request -> {
            space.stopping = server.asked.size() == 3;
            return space.stopping
                    ? new MockResponse.Builder()
                            .onResponseStart(mockwebserver3.SocketEffect.Stall.INSTANCE)
                            .build()
                    : events.apply(request);
        };
        assertHolds(
                "The run was stopped",
                assertStatus("failed", space.ingest(job, SECOND)).get("errors"));
        space.stopping = false;
        server.asked.clear();
        server.answer = events;
        assertFinishesFrom(20, Workspace.input(job, SECOND));
    }

    @Test
    void aNextAddressThatHoldsASecretIsResumedWithoutBeingStored() {
        AtomicBoolean down = new AtomicBoolean(true);
        server.answer = request -> request.path().equals("/items")
                ? Server.json(List.of(Map.of("id", 1)), "Link", "</two?key=case-secret-7f3a&p=2>; rel=next")
                : Server.reply(down.get() ? 403 : 200, List.of(Map.of("id", 2)));
        Json job = job("{'sw.page.next': 'Link', 'ms.parameters': [{'name': 'key', 'value': '${env:CASE_SECRET}'}]}");
        space.assertHidden("case-secret-7f3a", assertStatus("failed", space.ingest(job)));
        down.set(false);
        succeeded(space.ingest(job));
        assertEquals("key=case-secret-7f3a&p=2", server.asked.get(2).url().query());
        assertEquals(List.of("1", "2"), space.cells("id"));
    }
}
