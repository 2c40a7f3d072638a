package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class HubSpotTest extends Example {
    private static final int CAP = 10_000;

    private final Map<Integer, Json> contacts = new ConcurrentSkipListMap<>();
    private final Map<Integer, Instant> modified = new ConcurrentSkipListMap<>();
    private final AtomicBoolean crowded = new AtomicBoolean();

    HubSpotTest() {
        super("hubspot.yaml", "contacts", "hubspot_contacts", Map.of("HUBSPOT_ACCESS_TOKEN", "hubspot-token-b3f4"));
    }

    @Override
    Json hosts() {
        return Json.object().with("url", server.base() + "/crm/v3");
    }

    @Override
    Map<String, String> otherStreams() {
        return Map.of(
                "/crm/v3/objects/companies/search",
                "{'total': 0, 'results': []}",
                "/crm/v3/objects/deals/search",
                "{'total': 0, 'results': []}",
                "/crm/v3/owners",
                "{'results': [{'id': '1', 'updatedAt': '2026-01-01T00:00:00Z'}]}");
    }

    @Override
    MockResponse answer(Asked request) {
        assertEquals("POST /crm/v3/objects/contacts/search", request.method() + " " + request.path());
        assertEquals("Bearer hubspot-token-b3f4", request.headers().get("Authorization"));
        if (crowded.getAndSet(false)) {
            return Server.reply(429, Map.of("status", "error", "errorType", "RATE_LIMIT"));
        }
        Json body = request.json();
        assertTrue(Set.of("filterGroups", "sorts", "properties", "limit", "after")
                .containsAll(body.members().keySet()));
        assertEquals(json("[{'propertyName': 'hs_object_id', 'direction': 'ASCENDING'}]"), body.get("sorts"));
        int limit = (int) body.get("limit").number(10);
        int offset = Integer.parseInt(body.get("after").text("0"));
        assertTrue(limit <= 200 && offset + limit <= CAP, "the page is too large, or past the cap");

        Instant from = bound(body, "GTE");
        Instant to = bound(body, "LT");
        List<Json> found = modified.entrySet().stream()
                .filter(contact -> within(contact.getValue(), from, to))
                .map(contact -> contacts.get(contact.getKey()))
                .toList();
        Json reply = Json.object().with("total", found.size()).with("results", page(found, offset, limit));
        return Server.json(
                offset + limit < found.size()
                        ? reply.with("paging", Map.of("next", Map.of("after", "" + (offset + limit))))
                        : reply);
    }

    private static Instant bound(Json body, String operator) {
        return body.get("filterGroups").items().get(0).get("filters").items().stream()
                .filter(filter -> filter.get("propertyName").text().equals("lastmodifieddate")
                        && filter.get("operator").text().equals(operator))
                .map(filter ->
                        Instant.ofEpochMilli(Long.parseLong(filter.get("value").text())))
                .findFirst()
                .orElseThrow();
    }

    private void contact(int id, String stage, Instant changed) {
        modified.put(id, changed);
        contacts.put(
                id,
                Json.object()
                        .with("id", "" + id)
                        .with("updatedAt", changed)
                        .with("properties", Map.of("lifecyclestage", stage, "lastmodifieddate", changed)));
    }

    @Test
    void moreContactsThanOneSearchGivesAreReadByCuttingTheTime() {
        // An import has changed nearly all of them within one hour, so the first cut is not enough.
        IntStream.range(0, CAP + 300).forEach(id -> contact(id, "lead", day(3).plusMillis(id * 300L)));
        contact(20_000, "customer", START);

        clean(run(day(10), unhurried()));

        assertRows(contacts.values());
    }

    @Test
    void aChangedContactReplacesItselfAndA429IsRetried() {
        contact(1, "lead", day(1));
        contact(2, "lead", day(2));
        clean(run(day(10)));

        contact(2, "customer", day(10.5));
        crowded.set(true);
        Json result = succeeded(run(day(11)));

        assertRows(contacts.values());
        assertEquals(1, result.get("rows").get("fetched").number(0));
        assertEquals(1, result.get("retries").number(0));
    }

    @Test
    void itAsksLessOftenThanTheSearchAllows() {
        assertTrue(order().source().rateLimit().perSecond() < 5);
    }
}
