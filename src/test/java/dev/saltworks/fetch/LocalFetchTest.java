package dev.saltworks.fetch;

import static dev.saltworks.testing.Workspace.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.connector.Throttle;
import dev.saltworks.fetch.local.LocalExecutor;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.FakeClock;
import dev.saltworks.testing.Server;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocalFetchTest extends ReadAheadScenario {
    @Override
    FetchExecutor executor(Throttle throttle) {
        return new LocalExecutor(throttle, roundLength);
    }

    @AfterEach
    void sparkWasNotAskedFor() {
        assertFalse(space.usedSpark);
    }

    @Test
    void unitsOfEqualSizeAreNotSplitAlthoughTheFirstIsKnownBeforeTheOthers() {
        events.paging = Events.Paging.CURSOR;
        List<String> customers =
                IntStream.range(0, 24).mapToObj(index -> "c" + index).toList();
        customers.forEach(customer -> events.scatter(customer, 200, 10, random));
        assertStagedAll(fetch(events.job(server, String.join(",", customers)).with("sw.connections", 4)));
        assertTrue(server.asked.size() < 24 * 20 * 1.05, server.asked.size() + " requests");
    }

    @Test
    void aFetchOfManyRoundsThatFailsGoesOnFromItsLastPage() {
        FakeClock fake = new FakeClock();
        clock = fake;
        events.paging = Events.Paging.CURSOR;
        events.pageSize = 1;
        Json job = events.scatter("a", 300, 10, random).job(server, "a").with("sw.skew", "off");
        server.answer = request -> {
            fake.sleep(roundLength.toMillis() + 1.0);
            return request.number("cursor", 0) == 299 ? Server.reply(500, "down") : events.apply(request);
        };

        assertHolds("HTTP 500", errors(fetch(job)));
        server.asked.clear();
        server.answer = events;
        assertStagedAll(fetch(job));
        assertEquals(1, server.asked.size());
    }

    @Test
    void pacedUnitsStartInOrderAndApart() {
        clock = new FakeClock();
        List<Double> starts = new CopyOnWriteArrayList<>();
        Json job = jobOfUnits(4).with("ms.work.unit.pacing.seconds", 600);
        server.answer = request -> {
            starts.add(clock.now());
            return events.apply(request);
        };
        assertStagedAll(fetch(job));
        assertEquals(
                List.of(0L, 1L, 2L, 3L),
                starts.stream().map(start -> (long) (start / 600_000)).toList());
    }

    @Test
    void afterARoundWithoutReachingTheServerTheOtherUnitsAreNotTried() {
        clock = new FakeClock();
        Json job = jobOfUnits(3_000).with("sw.retries", 3);
        server.close();
        FetchResult result = fetch(job);
        assertHolds("No request has reached the server", result.stopped());
        assertTrue(errors(result).size() < 3_000);
    }

    @Override
    boolean readsAheadBesideASlowPage() {
        return true;
    }
}
