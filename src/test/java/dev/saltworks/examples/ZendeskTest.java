package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.json;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class ZendeskTest extends Example {
    private static final String EXPORT = "/api/v2/incremental/tickets/cursor";
    private static final int PAGE = 1000;

    private final Map<Integer, Json> tickets = new ConcurrentSkipListMap<>();
    private volatile Instant now = day(2);

    ZendeskTest() {
        super(
                "zendesk.yaml",
                "tickets",
                "zendesk_tickets",
                Map.of("ZENDESK_CLIENT_ID", "client-77f0", "ZENDESK_CLIENT_SECRET", "secret-e2b9"));
    }

    @Override
    Json hosts() {
        return Json.object().with("vars.host", server.base());
    }

    @Override
    Map<String, String> otherStreams() {
        return Map.of(
                "/api/v2/incremental/users/cursor",
                "{'users': [{'id': 1}], 'end_of_stream': true}",
                "/api/v2/organizations",
                "{'organizations': [{'id': 1}], 'meta': {'has_more': false}}",
                "/api/v2/groups",
                "{'groups': [{'id': 1}], 'meta': {'has_more': false}}");
    }

    @Override
    MockResponse answer(Asked request) {
        if (request.path().equals("/oauth/tokens")) {
            assertEquals(
                    List.of("client_credentials", "client-77f0", "secret-e2b9", "read"),
                    Stream.of("grant_type", "client_id", "client_secret", "scope")
                            .map(request::form)
                            .toList());
            return Server.json(Map.of("access_token", "access-1a5d", "expires_in", 1800));
        }
        assertEquals(EXPORT, request.path());
        assertEquals("Bearer access-1a5d", request.headers().get("Authorization"));
        assertEquals(1, request.url().querySize(), "a start time or a cursor");
        String cursor = request.query("cursor");
        long from = Long.parseLong(cursor == null ? request.query("start_time") : cursor);
        long lastMinute = now.getEpochSecond() - 60;
        assertTrue(cursor != null || from < lastMinute, "start_time is too recent");

        List<Json> found = tickets.values().stream()
                .filter(ticket -> generated(ticket) >= from && generated(ticket) < lastMinute)
                .sorted(Comparator.comparingLong(ZendeskTest::generated))
                .toList();
        List<Json> page = page(found, 0, PAGE);
        // The last page has a next address too, from which to go on later.
        long after = page.isEmpty() ? from : generated(page.get(page.size() - 1)) + 1;
        return Server.json(Map.of(
                "tickets",
                page,
                "after_url",
                server.base() + EXPORT + "?cursor=" + after,
                "end_of_stream",
                found.size() <= PAGE));
    }

    private static long generated(Json ticket) {
        return ticket.get("generated_timestamp").number(0);
    }

    private void ticket(int id, String status, Instant changed) {
        tickets.put(
                id,
                json("{'custom_fields': [{'id': 1, 'value': true}, {'id': 2, 'value': ['a', 'b']}]}")
                        .with("id", id)
                        .with("status", status)
                        .with("generated_timestamp", changed.getEpochSecond()));
    }

    private void assertExported(Instant at, int pages) {
        now = at;
        clean(run(at, unhurried()));
        assertRows(tickets.values().stream()
                .filter(ticket -> generated(ticket) < at.getEpochSecond() - 60)
                .map(ticket ->
                        ticket.with("custom_fields", ticket.get("custom_fields").toString()))
                .toList());
        assertEquals(
                pages,
                server.asked.stream()
                        .filter(request -> request.path().equals(EXPORT))
                        .count());
    }

    @Test
    void theExportStopsAtTheEndOfTheStreamAndTheNextRunGetsTheMinuteThatWasHeldBack() {
        IntStream.range(0, 2100).forEach(id -> ticket(id, "open", START.plusSeconds(id)));
        ticket(5000, "new", day(1).minusSeconds(20));
        assertExported(day(1), 3);

        ticket(3, "solved", day(1.2));
        ticket(4, "deleted", day(1.4));
        assertExported(day(2), 1);
    }
}
