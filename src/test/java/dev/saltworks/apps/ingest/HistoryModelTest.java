package dev.saltworks.apps.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Events;
import dev.saltworks.testing.Events.Event;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays random histories against a model that knows only which hours have been read, and what was there then. */
class HistoryModelTest extends Scenario {
    private static final long HOUR = 3_600_000;
    private static final int GRACE_HOURS = 12;
    private static final List<String> CUSTOMERS = List.of("a", "b");

    private final Events events = new Events();
    private final Map<Long, Integer> published = new TreeMap<>();
    private Instant now = Events.START.plus(Duration.ofDays(2));
    private Random random;

    @ParameterizedTest
    @CsvSource({"1,id", "2,id", "4,''"})
    void theTableAlwaysAgreesWithTheModelAndEndsEqualToTheSource(int seed, String key) {
        random = new Random(seed * 104_729L);
        events.pageSize = 4;
        CUSTOMERS.forEach(customer -> events.scatter(customer, 12, 2, random));
        Json job = events.job(server, String.join(",", CUSTOMERS))
                .with("extract.primary.key.fields", key)
                .with("ms.grace.period.days", GRACE_HOURS / 24.0);
        List<String> history = new ArrayList<>();
        for (int step = 0; step < 9; step++) {
            passTime();
            Json input = Workspace.input(
                    job.with(
                                    "ms.work.unit.partition",
                                    List.of("none", "daily", "weekly", "hourly").get(random.nextInt(4)))
                            .with("ms.work.unit.parallelism.max", random.nextInt(3) == 0 ? 1 + random.nextInt(5) : 0)
                            .with("job.commit.policy", random.nextBoolean() ? "full" : "successful"),
                    now);
            if (random.nextInt(4) == 0) {
                Instant from = Events.START.plus(Duration.ofHours(random.nextInt(24)));
                input = input.with(
                        "backfill", Map.of("from", from, "to", from.plus(Duration.ofHours(1 + random.nextInt(24)))));
            }
            history.add(play(input, random.nextInt(3) == 0));
            assertEquals(
                    published.entrySet().stream()
                            .map(row -> row.getKey() + ":" + row.getValue())
                            .sorted()
                            .toList(),
                    space.cells("id", "version"),
                    history::toString);
        }
        now = now.plus(Duration.ofDays(2));
        play(Workspace.input(job, now), false);
        assertEquals(events.cells(), space.cells("id", "version"), history::toString);
    }

    /** Over a day, after which staging has expired. Rows arrive and change late, but only within the grace period. */
    private void passTime() {
        space.asset().staging().delete();
        Instant before = now;
        now = now.plus(Duration.ofHours(25 + random.nextInt(10)));
        Instant stillOpen = before.minus(Duration.ofHours(GRACE_HOURS));
        for (Event event : List.copyOf(events.events.values())) {
            if (!event.at().isBefore(stillOpen) && random.nextInt(3) == 0) {
                events.update(event.id());
            }
        }
        for (int i = 0; i < 8; i++) {
            events.add(
                    CUSTOMERS.get(random.nextInt(2)),
                    stillOpen.plusSeconds(
                            random.nextLong(Duration.between(stillOpen, now).toSeconds())));
        }
    }

    /** Runs once, perhaps with one hour of one customer down, and applies to the model what the requests should publish. */
    private String play(Json input, boolean outage) {
        long down = now.toEpochMilli() - HOUR * (1 + random.nextInt(48));
        String customer = CUSTOMERS.get(random.nextInt(2));
        events.failing = request -> outage
                && Events.customer(request).equals(customer)
                && Events.window(request).contains(down);
        server.asked.clear();
        Json result = space.run(
                input.with("set", Map.of("sw.skew", "off", "sw.engine", down / HOUR % 2 == 0 ? "spark" : "local")));

        boolean anyFailed = server.asked.stream().anyMatch(events.failing);
        List<Server.Asked> served =
                server.asked.stream().filter(events.failing.negate()).toList();
        boolean publishes = !anyFailed
                || (!served.isEmpty()
                        && input.get("job").get("job.commit.policy").text().equals("successful"));
        Workspace.assertStatus(!anyFailed ? "succeeded" : publishes ? "partial" : "failed", result);
        for (Server.Asked request : publishes ? served : List.<Server.Asked>of()) {
            events.events.values().stream()
                    .filter(event -> event.customer().equals(Events.customer(request))
                            && Events.window(request).contains(event.at().toEpochMilli()))
                    .forEach(event -> published.put(event.id(), event.version()));
        }
        return result.get("status").text() + " " + result.get("units");
    }
}
