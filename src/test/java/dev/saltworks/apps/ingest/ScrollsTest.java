package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import mockwebserver3.MockResponse;
import mockwebserver3.SocketEffect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scroll: the source keeps the place, and moves on with each request that it gets, answered or not. */
class ScrollsTest extends Scenario {
    private static final String JOB = """
        {'ms.data.field': 'data', 'extract.primary.key.fields': 'id', 'ms.session.key.field': {'name': 'scroll'}, 'ms.parameters': [{'name': 's', 'type': 'session'}]}""";
    private static final List<String> ALL = List.of("1", "2", "3", "4");

    private void serveScroll(IntPredicate fails, MockResponse failure) {
        AtomicInteger place = new AtomicInteger();
        server.answer = request -> {
            int id = place.updateAndGet(last -> request.query("s") == null ? 1 : last + 1);
            return fails.test(server.asked.size())
                    ? failure
                    : Server.json(Map.of("scroll", "s1", "data", id > 4 ? List.of() : List.of(Map.of("id", id))));
        };
    }

    @ParameterizedTest
    @CsvSource({"2,false", "3,false", "4,false", "2,true", "4,true"})
    void aRequestThatFailsStartsTheQueryOver(int failing, boolean hangsUp) {
        serveScroll(
                count -> count == failing,
                hangsUp
                        ? new MockResponse.Builder()
                                .onResponseStart(SocketEffect.ShutdownConnection.INSTANCE)
                                .build()
                        : Server.reply(502, "bad gateway"));
        succeeded(space.ingest(job(JOB)));
        assertEquals(ALL, space.cells("id"));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4})
    void aLaterRunDoesNotGoOnInTheMiddle(int failing) {
        serveScroll(count -> count == failing, Server.reply(403, "denied"));
        assertStatus("failed", space.ingest(job(JOB).with("sw.retries", 0)));
        succeeded(space.ingest(job(JOB).with("sw.retries", 0)));
        assertEquals(ALL, space.cells("id"));
    }

    @Test
    void aScrollThatAlwaysFailsIsGivenUp() {
        serveScroll(count -> count % 3 == 0, Server.reply(500, "down"));
        assertHolds(
                "started over as often as sw.retries allows",
                assertStatus("failed", space.ingest(job(JOB))).get("errors"));
        assertEquals(2 * 3, server.asked.size());
    }

    @Test
    void theSameRowsWithANewTimeEachAreALoop() {
        server.answer = request ->
                Server.json(Map.of("scroll", "s1", "data", List.of(Map.of("id", 1, "served", server.asked.size()))));
        assertHolds("in a loop", assertStatus("failed", space.ingest(job(JOB))).get("errors"));
    }
}
