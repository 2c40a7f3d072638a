package dev.saltworks.connector.http;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import mockwebserver3.MockResponse;
import mockwebserver3.SocketEffect;
import org.junit.jupiter.api.Test;

class ResponsesTest extends HttpScenario {
    private static final Json ONE = json("[{'id': 1}]");
    private static final String CURSOR =
            "'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'}, 'ms.parameters': [{'name': 'c', 'type': 'session'}]";

    @Test
    void aSilentServerAndABrokenBodyAreTriedAgain() {
        script(
                new MockResponse.Builder()
                        .onResponseStart(SocketEffect.Stall.INSTANCE)
                        .build(),
                ok("[{'id': 9}, {'id': 8}]")
                        .newBuilder()
                        .onResponseBody(SocketEffect.ShutdownConnection.INSTANCE)
                        .build(),
                ok("[{'id': 1}]"));
        assertEquals(ONE, read("{'sw.timeout.seconds': 0.5}"));
    }

    @Test
    void aJobWithoutPagingIsWarnedOfFurtherPages() {
        Map.of(
                        "Link",
                                ok(
                                        "{'data': [{'id': 1}], 'job': {'done': true}}",
                                        "Link",
                                        "</items?p=2>; rel=\"next\""),
                        "x-total-count", ok("{'data': [{'id': 1}]}", "X-Total-Count", "2"),
                        "links.next.href", ok("{'data': [{'id': 1}], 'links': {'next': {'href': '/items?p=2'}}}"),
                        "nextPageToken", ok("{'data': [{'id': 1}], 'nextPageToken': 'a'}"),
                        "has_more", ok("{'data': [{'id': 1}], 'has_more': true}"),
                        "total_pages", ok("{'data': [{'id': 1}], 'total_pages': 2}"),
                        "meta.total", ok("{'data': [{'id': 1}], 'meta': {'total': 2}}"))
                .forEach((clue, reply) -> {
                    script(reply);
                    assertEquals(ONE, read("{'ms.data.field': 'data'}"));
                    assertHolds("\"" + clue + "\" suggests that more follow", warnings.remove(0));
                });
        for (String last : List.of(
                "{'data': [{'id': 1}], 'next': null, 'total': 1, 'total_pages': 1}",
                "{'data': [{'id': 1}], 'next_cursor': 'a', 'has_more': false}",
                "{'data': [{'id': 1}], '_shards': {'total': 5}, 'summary': {'clicks': {'total': 54}}}",
                "{'data': {'id': 1, 'next': 'a', 'total': 9}}")) {
            script(ok(last));
            read("{'ms.data.field': 'data'}");
        }
        script(ok("{'id': 1, 'next': 'a', 'total': 9}"));
        read("{}");
        assertEquals(List.of(), warnings);
    }

    @Test
    void aConnectionOfHttp10IsUsedOnce() throws InterruptedException {
        server.answer = request -> ok(server.asked.size() < 3
                        ? "{'data': [], 'next': '" + server.asked.size() + "'}"
                        : "{'data': []}")
                .newBuilder()
                .status("HTTP/1.0 200 OK")
                .build();
        read("{" + CURSOR + "}");
        for (int request = 0; request < 3; request++) {
            assertEquals(request, server.mock.takeRequest().getConnectionIndex());
        }
    }

    @Test
    void aServerThatStaysDownIsGivenUpAfterTheRetries() {
        script(Server.reply(503, "busy"));
        assertHolds("HTTP 503: \"busy\". It was tried 3 times", failure("{}"));
        assertEquals(3, server.asked.size());
    }

    @Test
    void aWaitIsMeasuredOnTheServersOwnClock() {
        String date = "Wed, 12 Jun 2024 18:00:00 GMT";
        script(
                Server.reply(503, "", "Date", date, "Retry-After", "Wed, 12 Jun 2024 18:00:40 GMT"),
                Server.reply(403, "", "Date", date, "X-Reset", "1718215320"),
                ok("[{'id': 1}]"));
        assertEquals(ONE, read("{'sw.responses': [{'status': 403, 'action': 'retry', 'until': 'X-Reset'}]}"));
        assertEquals(160_000, clock.now(), 500);
    }

    @Test
    void graphQlErrorsFailThePageUnlessARuleSaysOtherwise() {
        String job =
                "'ms.http.request.method': 'POST', 'ms.parameters': [{'name': 'query', 'value': '{ a { id } }'}], 'ms.data.field': 'data.a'";
        script(ok("{'data': {'a': [{'id': 1}]}, 'errors': [{'message': 'no access to b'}]}"));
        assertHolds("no access to b", failure("{" + job + "}"));
        assertEquals(
                ONE,
                read("{'sw.responses': [{'body': {'errors.0.message': 'no access'}, 'action': 'accept'}], " + job
                        + "}"));
    }

    @Test
    void aLaterPageMayLeaveOutTheListButNotBringAnErrorInItsPlace() {
        script(ok("{'data': [{'id': 1}], 'next': 'a'}"), ok("{'kind': 'list'}"));
        assertEquals(ONE, read("{" + CURSOR + "}"));
        script(ok("{'data': [{'id': 1}], 'next': 'a'}"), ok("{'ok': false, 'error': 'ratelimited'}"));
        assertHolds("ratelimited", failure("{" + CURSOR + "}"));
    }

    @Test
    void aRuleForAMissingListDoesNotTakeAnErrorPageForAnEmptyOne() {
        script(Server.reply(500, Map.of()));
        assertHolds("HTTP 500", failure("{'sw.responses': [{'missing': 'data', 'action': 'empty'}], " + CURSOR + "}"));
    }

    @Test
    void aFlagThatPromisesMoreWithoutACursorFails() {
        script(ok("{'data': [{'id': 1}], 'more': true}"));
        assertHolds("says that more pages follow", failure("{'sw.page.more': 'more', " + CURSOR + "}"));
    }

    @Test
    void aCursorMayComeInAHeaderAndANextAddressInTheBody() {
        script(ok("{'data': []}", "Next", "a"), ok("{'data': [{'id': 1}]}"));
        assertEquals(ONE, read("{" + CURSOR + "}"));
        assertEquals("a", last().query("c"));
        script(ok("{'value': [], '@odata.nextLink': '?skip=5'}"), ok("{'value': [{'id': 1}]}"));
        assertEquals(ONE, read("{'ms.data.field': 'value', 'sw.page.next': '@odata.nextLink'}"));
        assertEquals("5", last().query("skip"));
    }

    @Test
    void anErrorBesideAnEmptyListIsNoEmptyPage() {
        script(ok("{'data': [], 'errors': [{'code': 'quota'}]}"));
        assertHolds("gave an error and no records", failure("{" + CURSOR + "}"));
    }

    @Test
    void aTotalBelowTheRowsReadDoesNotEndPaging() {
        script(
                ok("{'data': [{}, {}, {}], 'pages': 2}"),
                ok("{'data': [{}], 'pages': 2}"),
                ok("{'data': [], 'pages': 2}"));
        assertEquals(
                4,
                read("{'ms.data.field': 'data', 'ms.total.count.field': 'pages', 'ms.parameters': [{'name': 'o', 'type': 'pagestart'}]}")
                        .items()
                        .size());
    }

    @Test
    void aReportIsPolledAndThenPagedWhileAFlagEndsPagingAtOnce() {
        String paged =
                "'ms.data.field': 'data', 'ms.parameters': [{'name': 'o', 'type': 'pagestart'}], 'ms.session.key.field': {'name': 's', 'condition': {'regexp': 'done|false'}}";
        script(
                ok("{'s': 'pending', 'data': []}"),
                ok("{'s': 'done', 'data': [{}]}"),
                ok("{'s': 'done', 'data': [{}]}"),
                ok("{'s': 'done', 'data': []}"));
        assertEquals(2, read("{" + paged + "}").items().size());
        script(ok("{'s': true, 'data': [{}]}"), ok("{'s': false, 'data': [{}]}"));
        assertEquals(2, read("{" + paged + "}").items().size());
    }

    @Test
    void pollingKeepsItsIntervalAndEndsAtTheTimeout() {
        script(ok("{'status': 'running'}"));
        assertHolds(
                "ms.wait.timeout.seconds",
                failure("{'ms.session.key.field': {'name': 'status', 'condition': {'regexp': 'done'}},"
                        + " 'ms.call.interval.millis': 2000, 'ms.wait.timeout.seconds': 9}"));
        assertEquals(6, server.asked.size());
    }

    @Test
    void statusesAndTheResponseTypeNarrowWhatIsAccepted() {
        script(Server.reply(206, List.of()));
        assertHolds("HTTP 206", failure("{'ms.http.statuses': {'error': [206]}}"));
        script(ok("[{'id': 1}]", "Content-Type", "application/vnd.api+json"));
        assertEquals(ONE, read("{'ms.http.response.type': {'Content-Type': 'application/vnd.api+json'}}"));
        assertHolds(
                "ms.http.response.type", failure("{'ms.http.response.type': {'Content-Type': 'application/x-gzip'}}"));
    }

    @Test
    void anEmptyPageThatLinksToItselfIsTheEnd() {
        script(ok("{'data': [{'id': 1}], 'next': '?after=1'}"), ok("{'data': [], 'next': '?after=1'}"));
        assertEquals(ONE, read("{'ms.data.field': 'data', 'sw.page.next': 'next'}"));
        assertEquals(2, server.asked.size());
    }

    @Test
    void aJobWhoseNextPageIsNeverFoundIsWarnedOnlyIfTheReplySuggestsOne() {
        script(ok("{'data': [{'id': 1}], 'next': 'a', 'total': 2}"), ok("{'data': [{'id': 2}], 'total': 2}"));
        read("{" + CURSOR + "}");
        assertEquals(List.of(), warnings);
        script(ok("{'data': [{'id': 1}], 'nextPageToken': 'a'}"));
        read("{'ms.data.field': 'data', 'sw.page.next': 'Link'}");
        assertHolds("no next page at the Link header, and its \"nextPageToken\" suggests", warnings);
    }

    @Test
    void aTricklingBodyTimesOutAndASteadyOneDoesNot() {
        byte[] body = ("[" + "{\"id\": 1},".repeat(300) + "{}]").getBytes(UTF_8);
        String job = "{'sw.timeout.seconds': 0.5, 'sw.retries': 0}";
        script(Server.bytes(200, body)
                .newBuilder()
                .throttleBody(1, 50, TimeUnit.MILLISECONDS)
                .build());
        assertHolds("GET " + server.base() + "/items timed out: its response brought only", failure(job));
        script(Server.bytes(200, body)
                .newBuilder()
                .throttleBody(100, 50, TimeUnit.MILLISECONDS)
                .build());
        assertEquals(301, read(job).items().size());
    }

    @Test
    void tricklingHeadersTimeOut() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Thread dripping = new Thread(() -> {
                try (Socket client = socket.accept()) {
                    client.getOutputStream().write("HTTP/1.1 200 OK\r\nX-Slow: ".getBytes(UTF_8));
                    for (int i = 0; i < 600; i++) {
                        LockSupport.parkNanos(50_000_000);
                        client.getOutputStream().write('x');
                    }
                } catch (IOException e) {
                    // The client has hung up.
                }
            });
            dripping.start();
            assertHolds(
                    "headers were not whole after 1 s",
                    failure("{'ms.source.uri': 'http://127.0.0.1:" + socket.getLocalPort()
                            + "/', 'sw.timeout.seconds': 0.5, 'sw.retries': 0}"));
        }
    }
}
