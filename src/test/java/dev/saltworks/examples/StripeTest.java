package dev.saltworks.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class StripeTest extends Example {
    private final Map<String, Json> charges = new ConcurrentSkipListMap<>();

    StripeTest() {
        super("stripe.yaml", "charges", "stripe_charges", Map.of("STRIPE_API_KEY", "stripe-key-2d8a"));
    }

    @Override
    Json hosts() {
        return Json.object().with("url", server.base() + "/v1");
    }

    @Override
    Map<String, String> otherStreams() {
        return Map.of(
                "/v1/refunds",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/invoices",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/balance_transactions",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/customers",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/products",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/subscriptions",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}",
                "/v1/subscription_items",
                "{'data': [{'id': 'a', 'created': 1767225600}], 'has_more': false}");
    }

    @Override
    MockResponse answer(Asked request) {
        assertEquals("/v1/charges", request.path());
        assertEquals("Bearer stripe-key-2d8a", request.headers().get("Authorization"));
        assertTrue(Set.of("created[gte]", "created[lt]", "limit", "starting_after")
                .containsAll(request.url().queryParameterNames()));
        int limit = request.number("limit", 10);
        assertTrue(limit <= 100);
        long from = Long.parseLong(request.query("created[gte]"));
        long to = Long.parseLong(request.query("created[lt]"));
        List<Json> found = charges.values().stream()
                .filter(charge -> created(charge) >= from && created(charge) < to)
                .sorted(Comparator.comparingLong(StripeTest::created).reversed())
                .toList();
        String after = request.query("starting_after");
        int offset = after == null ? 0 : found.indexOf(charges.get(after)) + 1;
        assertTrue(after == null || offset > 0, "starting_after names no charge of this list");
        return Server.json(Map.of(
                "object", "list", "data", page(found, offset, limit), "has_more", offset + limit < found.size()));
    }

    private static long created(Json charge) {
        return charge.get("created").number(0);
    }

    private void charge(int number, Instant created, boolean refunded) {
        charges.put(
                "ch_" + number,
                Json.object()
                        .with("id", "ch_" + number)
                        .with("created", created.getEpochSecond())
                        .with("amount", 500 + number)
                        .with("refunded", refunded)
                        .with("metadata", Map.of("order " + number, "web")));
    }

    private void assertCharges() {
        assertRows(charges.values().stream()
                .map(charge -> charge.with("metadata", charge.get("metadata").toString()))
                .toList());
    }

    @Test
    void aBusyMonthThatComesNewestFirstIsCutByTimeAndLosesNoCharge() {
        // Three to a second, so that pages end among charges of the same time.
        IntStream.range(0, 6000).forEach(i -> charge(i, START.plusSeconds(i / 3 * 1300L), false));

        clean(run(day(31), unhurried()));

        assertCharges();
        assertTrue(
                server.asked.stream()
                                .map(request -> request.query("created[gte]"))
                                .distinct()
                                .count()
                        > 1,
                "the month was read as one query");
    }

    @Test
    void aRefundWithinTheGracePeriodUpdatesItsCharge() {
        charge(1, day(0), false);
        charge(2, day(31), false);
        clean(run(day(32)));
        assertCharges();

        charge(2, day(31), true);
        charge(3, day(32), false);
        Json result = clean(run(day(33)));
        assertCharges();
        assertEquals(2, result.get("rows").get("fetched").number(0));
    }
}
