package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnginesTest extends Scenario {
    private static final String NOW = "2024-06-05T00:00:00Z";

    private final Events events = new Events().scatter("a", 60, 4, new Random(1));

    @Test
    void theLocalEngineHasReadEverythingBeforeSparkIsAskedFor() {
        Json job = events.job(server, "a");
        server.answer = request -> space.usedSpark ? Server.reply(400, "Spark came first") : events.apply(request);
        assertEquals("local", succeeded(space.ingest(job, NOW)).get("engine").text());
        assertEquals(events.cells(), space.cells("id", "version"));
    }

    @Test
    void aMasterChoosesSparkUnlessTheJobSaysOtherwise() {
        Json job = events.job(server, "a");
        assertEquals(
                "spark",
                succeeded(space.onSpark().ingest(job, NOW)).get("engine").text());
        assertEquals(
                "local",
                succeeded(space.ingest(job.with("sw.engine", "local"), "2024-06-06"))
                        .get("engine")
                        .text());
        assertHolds(
                "sw.engine",
                assertStatus("refused", space.ingest(job.with("sw.engine", "fast")))
                        .get("errors"));
    }

    @ParameterizedTest
    @CsvSource({"local,spark", "spark,local"})
    void oneEngineGoesOnFromWhatTheOtherStaged(String first, String second) {
        events.paging = Events.Paging.CURSOR;
        Json job = events.job(server, "a").with("sw.skew", "off");
        events.failing = request -> request.number("cursor", 0) == 30;
        assertStatus("failed", space.ingest(job.with("sw.engine", first), NOW));
        events.failing = request -> false;
        assertEquals(
                3,
                succeeded(space.ingest(job.with("sw.engine", second), NOW))
                        .get("requests")
                        .number(0));
        assertEquals(events.cells(), space.cells("id", "version"));
    }
}
