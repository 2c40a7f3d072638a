package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class GongTest extends Example {
    private static final int PAGE = 100;

    private final List<Json> calls = new CopyOnWriteArrayList<>();

    GongTest() {
        super(
                "gong.json",
                null,
                "gong_calls",
                Map.of("GONG_ACCESS_KEY", "key-91b7", "GONG_ACCESS_KEY_SECRET", "secret-40ce"));
    }

    @Override
    Json hosts() {
        return Json.object().with("api", server.base());
    }

    @Override
    MockResponse answer(Asked request) {
        assertEquals(
                "Basic " + Base64.getEncoder().encodeToString("key-91b7:secret-40ce".getBytes(UTF_8)),
                request.headers().get("Authorization"));
        if (!request.path().equals("/v2/calls")) {
            return Server.reply(404, Map.of("errors", List.of("No such endpoint")));
        }
        assertTrue(Set.of("fromDateTime", "toDateTime", "cursor")
                .containsAll(request.url().queryParameterNames()));
        Instant from = Instant.parse(request.query("fromDateTime"));
        Instant to = Instant.parse(request.query("toDateTime"));
        List<Json> found = calls.stream()
                .filter(call -> within(Instant.parse(call.get("started").text()), from, to))
                .toList();
        if (found.isEmpty()) {
            return Server.reply(404, Map.of("errors", List.of("No calls found corresponding to the provided filters")));
        }
        int offset = request.number("cursor", 0);
        Json records = Json.object().with("totalRecords", found.size());
        return Server.json(Map.of(
                "records",
                offset + PAGE < found.size() ? records.with("cursor", "" + (offset + PAGE)) : records,
                "calls",
                page(found, offset, PAGE)));
    }

    private void call(Instant started) {
        calls.add(Json.object()
                .with("id", "" + (7_000_000_000_000_000_000L + calls.size()))
                .with("started", started)
                .with("duration", 60 + calls.size()));
    }

    @Test
    void aWeekWithoutCallsIsEmptyAndALateCallIsCaughtByTheNextRun() {
        IntStream.range(0, 230).forEach(i -> call(START.plusSeconds(i * 600L)));
        call(day(14));
        clean(run(day(16)));
        assertRows(calls);

        call(day(15));
        call(day(16.5));
        clean(run(day(17)));
        assertRows(calls);
        assertEquals(
                List.of("2026-01-14T00:00:00+00:00", "2026-01-15T00:00:00+00:00"),
                server.asked.stream()
                        .map(request -> request.query("fromDateTime"))
                        .sorted()
                        .toList());
    }

    @Test
    void a404ForAnotherReasonFailsTheRun() {
        Json result = run(day(1), Json.object().with("ms.source.uri", "${api}/v2/cals"));

        assertHolds("No such endpoint", assertStatus("failed", result).get("errors"));
    }
}
