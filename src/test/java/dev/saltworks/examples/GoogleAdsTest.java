package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.json;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class GoogleAdsTest extends Example {
    private static final long SMALL = 1111111111;
    private static final long HUGE = 2222222222L;

    /** The service's pages hold 10,000 rows. Smaller ones let a few hundred rows be a huge customer. */
    private static final int PAGE = 10;

    private static final Pattern PATH = Pattern.compile("/v\\d+/customers/(\\d{10})/googleAds:search");
    private static final Pattern QUERY = Pattern.compile("SELECT [\\w., ]+ FROM ad_group WHERE segments.date BETWEEN"
            + " '(.{10})' AND '(.{10})' AND campaign.id >= (\\d+) AND campaign.id < (\\d+)");

    private final List<Metric> metrics = new CopyOnWriteArrayList<>();

    private record Metric(long customer, long campaign, long adGroup, String date, long clicks) {
        Json row(Function<Long, Object> int64) {
            return Json.object()
                    .with("customer", Map.of("id", int64.apply(customer)))
                    .with("campaign", Map.of("id", int64.apply(campaign), "name", "Campaign " + campaign))
                    .with("adGroup", Map.of("id", int64.apply(adGroup), "name", "Group " + adGroup))
                    .with("segments", Map.of("date", date))
                    .with(
                            "metrics",
                            Map.of(
                                    "impressions", int64.apply(clicks * 20),
                                    "clicks", int64.apply(clicks),
                                    "costMicros", int64.apply(clicks * 1_250_000_000),
                                    "conversions", 0.5));
        }
    }

    GoogleAdsTest() {
        super(
                "google-ads.yaml",
                "ad_groups",
                "google_ads_ad_groups",
                Map.of(
                        "GOOGLE_ADS_DEVELOPER_TOKEN", "developer-51c9",
                        "GOOGLE_ADS_CLIENT_ID", "client-a07e",
                        "GOOGLE_ADS_CLIENT_SECRET", "secret-33d2",
                        "GOOGLE_ADS_REFRESH_TOKEN", "refresh-8b14"));
    }

    @Override
    Json hosts() {
        return Json.object().with("url", server.base() + "/v26").with("auth.oauth2.url", server.base() + "/token");
    }

    @Override
    MockResponse answer(Asked request) {
        assertEquals("POST", request.method());
        if (request.path().equals("/token")) {
            assertEquals(
                    List.of("refresh_token", "client-a07e", "secret-33d2", "refresh-8b14"),
                    Stream.of("grant_type", "client_id", "client_secret", "refresh_token")
                            .map(request::form)
                            .toList());
            return Server.json(Map.of("access_token", "access-6f60", "expires_in", 3599));
        }
        assertEquals("Bearer access-6f60", request.headers().get("Authorization"));
        assertEquals("developer-51c9", request.headers().get("developer-token"));
        Json body = request.json();
        assertTrue(Set.of("query", "searchSettings", "pageToken")
                .containsAll(body.members().keySet()));
        if (body.get("query").text().matches("SELECT .* FROM (campaign|ad_group_ad)")) {
            return Server.json(Map.of("fieldMask", "customer.id"));
        }
        assertEquals(json("{'returnTotalResultsCount': true}"), body.get("searchSettings"));
        Matcher path = PATH.matcher(request.path());
        Matcher query = QUERY.matcher(body.get("query").text());
        assertTrue(path.matches() && query.matches());

        List<Json> found = metrics.stream()
                .filter(metric -> metric.customer() == Long.parseLong(path.group(1))
                        && metric.date().compareTo(query.group(1)) >= 0
                        && metric.date().compareTo(query.group(2)) <= 0
                        && metric.campaign() >= Long.parseLong(query.group(3))
                        && metric.campaign() < Long.parseLong(query.group(4)))
                .map(metric -> metric.row(String::valueOf))
                .toList();
        int offset = Integer.parseInt(body.get("pageToken").text("0"));
        Json reply = Json.object().with("fieldMask", "customer.id,campaign.id");
        if (!found.isEmpty()) {
            reply = reply.with("results", page(found, offset, PAGE)).with("totalResultsCount", "" + found.size());
        }
        return Server.json(offset + PAGE < found.size() ? reply.with("nextPageToken", "" + (offset + PAGE)) : reply);
    }

    private void assertMetrics() {
        assertRows(metrics.stream().map(metric -> metric.row(number -> number)).toList());
    }

    @Test
    void aHugeDayIsCutByCampaignAndItsStringsBecomeNumbers() {
        metrics.add(new Metric(SMALL, 900, 1, "2026-01-01", 3));
        metrics.add(new Metric(SMALL, 900, 1, "2026-01-03", 4));
        for (int i = 0; i < 600; i++) {
            metrics.add(new Metric(HUGE, 1_000_000_000L + i / 3 * 120_000_000L, 1000 + i, "2026-01-02", i));
        }

        clean(run(day(2.5)));

        assertMetrics();
        long queries = server.asked.stream()
                .filter(request ->
                        request.path().contains("" + HUGE) && request.body().contains("2026-01-02"))
                .map(request -> request.json().get("query"))
                .distinct()
                .count();
        assertTrue(queries > 1, "the huge day was read as one query");
    }

    @Test
    void aRestatedDayReplacesItsEarlierRows() {
        metrics.add(new Metric(SMALL, 900, 1, "2026-01-01", 3));
        metrics.add(new Metric(SMALL, 900, 2, "2026-01-02", 5));
        clean(run(day(1.5)));
        assertMetrics();

        metrics.clear();
        metrics.add(new Metric(SMALL, 900, 1, "2026-01-01", 2));
        metrics.add(new Metric(HUGE, 901, 3, "2026-01-03", 7));
        clean(run(day(2.5)));
        assertMetrics();
    }
}
