package dev.saltworks.connector.http;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Jobs;
import dev.saltworks.testing.Server;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest extends HttpScenario {
    private static String unit(String value) {
        return "'ms.watermark': [{'name': 'u', 'type': 'unit', 'units': [" + Json.of(value) + "]}]";
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b?c=d&e#f", "../../etc", "100% +é", "{{other}}", "$1\\"})
    void aValueStaysTextInThePathTheQueryAndTheBody(String value) {
        read("{'ms.source.uri': '${base}/c/{{u}}/x?q={{u}}', 'ms.http.request.method': 'POST', " + unit(value)
                + ", 'ms.parameters': [{'name': 'f', 'type': 'jsonarray', 'value': [{'is': '<{{u}}>'}]}]}");
        assertEquals(List.of("c", value, "x"), last().url().pathSegments());
        assertEquals(1, last().url().querySize());
        assertEquals(value, last().query("q"));
        assertEquals(
                "<" + value + ">",
                last().json().get("f").items().get(0).get("is").text());
    }

    @Test
    void aValueThatWouldChangeTheRequestsStructureFailsBeforeAnythingIsSent() {
        assertHolds("another path", failure("{'ms.source.uri': '${base}/c/{{u}}/x', " + unit("..") + "}"));
        assertHolds(
                "another host",
                failure("{'ms.source.uri': 'http://{{u}}:" + server.mock.getPort() + "/x', " + unit("127.0.0.1/")
                        + "}"));
        assertHolds("line break", failure("{'ms.http.request.headers': {'X': '{{u}}'}, " + unit("a\r\nY: b") + "}"));
        assertEquals(List.of(), server.asked);
    }

    @Test
    void aBodyKeepsEachParametersTypeAndLeavesOutWhatHasNoValueYet() {
        script(ok("{'data': [], 'next': 'c'}"), ok("{'data': []}"));
        read("""
                {'ms.http.request.method': 'POST', 'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'},
                 'ms.pagination': {'initialvalues': [0, 50]},
                 'ms.parameters': [{'name': 'n', 'type': 'primitive', 'value': 5}, {'name': 's', 'value': 5},
                   {'name': 'page', 'type': 'object', 'value': [{'name': 'size', 'type': 'pagesize'}]},
                   {'name': 'after', 'type': 'session'}, {'name': 'variables', 'type': 'jsonobject', 'value': {'after': '{{after}}'}}]}""");
        assertEquals(
                json("{'n': 5, 's': '5', 'page': {'size': 50}, 'variables': {}}"),
                server.asked.get(0).json());
        assertEquals(json("{'after': 'c'}"), last().json().get("variables"));
    }

    @Test
    void aCursorInTheAddressIsLeftOutUntilThereIsOne() {
        script(ok("{'data': [], 'next': 'a+b='}"), ok("{'data': []}"));
        read(
                "{'ms.source.uri': '${base}/x?c={{c}}&k=1', 'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'},"
                        + " 'ms.parameters': [{'name': 'c', 'type': 'session'}]}");
        assertEquals(
                List.of("k=1", "c=a%2Bb%3D&k=1"),
                server.asked.stream()
                        .map(request -> request.url().encodedQuery())
                        .toList());
    }

    @Test
    void credentialsAndHeadersFollowARedirectOrANextAddressOnlyWithinTheOrigin() {
        try (Server other = new Server()) {
            script(
                    Server.reply(302, "", "Location", "/moved"),
                    ok("[]", "Link", "</two>; rel=\"next\""),
                    Server.reply(307, "", "Location", other.base() + "/download"));
            other.answer = request -> request.path().equals("/download")
                    ? ok("[]", "Link", "<" + other.base() + "/three>; rel=next")
                    : ok("[]");
            read(
                    "{'sw.page.next': 'Link', 'ms.http.request.headers': {'X-Team': 't'}, 'ms.parameters': [{'name': 'key', 'value': '${env:SECRET}'}],"
                            + " 'ms.authentication': {'method': 'custom', 'header': 'X-Key', 'token': 'abcdefgh'}}");
            server.asked.forEach(
                    request -> assertEquals("abcdefgh", request.headers().get("X-Key")));
            assertEquals(Jobs.SECRET, last().query("key"));
            assertEquals(2, other.asked.size());
            other.asked.forEach(request -> assertEquals(
                    Arrays.asList(null, null, null),
                    Arrays.asList(
                            request.headers().get("X-Key"), request.headers().get("X-Team"), request.query("key"))));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"17", "[20,\"b\"]", "{\"id\":{\"N\":\"2\"}}", "\"17\""})
    void aCursorKeepsItsTypeInAJsonBodyAndIsOneTextInAQuery(String cursor) {
        String job = """
        {'ms.http.request.method': 'POST', 'ms.source.uri': '${base}/x?q={{tmp}}', 'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'},
         'ms.parameters': [{'name': 'after', 'type': 'session'}, {'name': 'tmp', 'type': 'session'}, {'name': 'tmpInner', 'type': 'session'},
                           {'name': 'page', 'type': 'jsonobject', 'value': {'after': '{{tmpInner}}'}}]}""";
        script(ok("{'data': [{}], 'next': " + cursor + "}"), ok("{'data': []}"));
        read(job);
        assertEquals(json("{'after': %s, 'page': {'after': %1$s}}".formatted(cursor)), last().json());
        assertEquals(json(cursor).text(), last().query("q"));
    }

    @Test
    void theFirstCursorMayHoldVariables() {
        String job =
                "{'ms.session.key.field': {'name': 'next', 'initValue': 'from-{{u}}'}, 'ms.parameters': [{'name': 'c', 'type': 'session'}]";
        read(job + ", " + unit("7") + "}");
        assertEquals("c=from-7", last().url().query());
        assertHolds("ms.session.key.field.initValue: {{u}} is not defined", Jobs.faults(job + "}"));
    }
}
