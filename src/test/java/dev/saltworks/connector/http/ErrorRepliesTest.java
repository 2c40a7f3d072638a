package dev.saltworks.connector.http;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.connector.Page;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.testing.Server;
import java.util.List;
import java.util.Set;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Errors and notices that come with status 200. */
class ErrorRepliesTest extends HttpScenario {
    private static final String CURSOR =
            "'ms.data.field': 'data', 'ms.session.key.field': {'name': 'next'}, 'ms.parameters': [{'name': 'c', 'type': 'session'}]";
    private static final String CSV = "{'ms.extractor.class': 'CsvExtractor'}";

    private static MockResponse text(String text) {
        return Server.bytes(200, text.replace('~', '\n').getBytes(UTF_8), "Content-Type", "text/plain");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'error': 'quota used up'}",
                "{'error': {'code': 17, 'message': 'x'}, 'plan': 'free'}",
                "{'errors': [{'title': 'x'}], 'data': null}",
                "{'ok': false}",
                "{'status': 'ERROR', 'requestId': 'a1'}",
                "{'errcode': 45009, 'errmsg': 'x'}",
                "{'Error Message': 'x'}",
                "{'message': 'API rate limit exceeded', 'documentation_url': 'https://x.example'}",
                "{'code': 429, 'msg': 'x'}",
                "{'Information': 'Our rate limit is 25 requests per day.'}",
                "{'jsonrpc': '2.0', 'id': 1, 'error': {'code': -32000}}",
                "[{'errorCode': 'REQUEST_LIMIT', 'message': 'x'}]",
                "[{'id': 1}, {'error': 'timeout'}]"
            })
    void anErrorDocumentIsNotReadAsARecord(String document) {
        script(ok(document));
        assertHolds("gave an error", failure("{}"));
        assertEquals(
                json(document).isArray() ? json(document) : Json.of(List.of(json(document))),
                read("{'sw.responses': [{'status': 200, 'action': 'accept'}]}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id': 7, 'error': 'disk full'}",
                "{'name': 'build', 'status': 'failed'}",
                "{'service': 'api', 'errors': 3}",
                "{'message': 'hello there'}",
                "{'status': 'ok', 'error': null}",
                "[{'error': null, 'code': 1}, {'error': 'x', 'code': 2}]",
                "[{'job': 'a', 'error': 'x'}]"
            })
    void aRecordMayHaveAFieldNamedError(String document) {
        script(ok(document));
        assertEquals(json(document).isArray() ? json(document) : Json.of(List.of(json(document))), read("{}"));
    }

    @Test
    void aNoticeIsDetectedByHavingNoneOfTheTablesColumns() {
        stored = Set.of("id", "shop");
        script(ok("{'Hinweis': 'Zu viele Anfragen'}"));
        assertHolds("Zu viele", failure("{}"));
        script(ok("[{'message': [{'id': '120', 'key': 'Zu viele'}]}]"));
        assertHolds("Zu viele", failure("{}"));
        script(text("Zu viele Anfragen,bitte warten"));
        assertHolds("Zu viele", failure(CSV));
        script(text("id~"));
        assertEquals(json("[]"), read(CSV));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Daily limit reached for this report",
                "Sorry, please come back tomorrow.",
                "Error~The report is not ready",
                "error,message~429,Too many calls",
                "Unauthorized",
                "id,shop~1,north~ERROR: query timed out, export incomplete~",
                "id~1~ERROR: query timed out~",
                "id,shop~1,north~~Error: the export timed out"
            })
    void proseIsNotReadAsCsv(String prose) {
        script(text(prose));
        assertHolds("gave an error", failure(CSV));
    }

    @ParameterizedTest
    @ValueSource(strings = {"id,error,failed at~", "Customer name~", "id, total cost~", "email~a@x.example~"})
    void aReportMayBeEmptyOrNarrow(String report) {
        script(text(report));
        assertEquals(report.split("~").length - 1, read(CSV).items().size());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'errors': [{'message': 'one shard'}]",
                "'success': false",
                "'timed_out': true",
                "'incomplete_results': true",
                "'_shards': {'failed': 1}",
                "'status': {'error_code': 1008}",
                "'meta': {'errors': ['x']}",
                "'errorMessage': 'x'"
            })
    void recordsBesideAnErrorFailUnlessARuleAcceptsThem(String member) {
        script(ok("{'data': [{'id': 1}], " + member + "}"));
        assertHolds("an error beside its records", failure("{" + CURSOR + "}"));
        assertEquals(
                json("[{'id': 1}]"), read("{'sw.responses': [{'status': 200, 'action': 'accept'}], " + CURSOR + "}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'errors': []",
                "'error': null",
                "'error': {'code': 'ok', 'log_id': 'a1'}",
                "'error_code': 0, 'error_msg': 'Request succeeded'",
                "'success': 450",
                "'timed_out': false, '_shards': {'failed': 0}",
                "'message': 'No records found'",
                "'included': {'error': 'x'}",
                "'title': 'Error reports'",
                "'status': 200, 'message': 'Done with no errors'"
            })
    void anEnvelopeMaySayThatAllIsWell(String member) {
        script(ok("{'data': [{'id': 1}], 'next': 'a', " + member + "}"), ok("{'data': [], " + member + "}"));
        assertEquals(json("[{'id': 1}]"), read("{" + CURSOR + "}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'Note': 'Too many calls this minute'}",
                "{'Hinweis': 'x'}",
                "{'status': 'pending'}",
                "{'retry_after': 30}",
                "{'data': 'Come back soon'}",
                "{'data': [], 'status': 'OVER_QUERY_LIMIT'}",
                "{'data': [], 'status': 'pending'}",
                "{'data': [], 'code': 40100, 'message': 'Access token is null'}",
                "{'data': [], 'message': 'NOTOK'}",
                "{'data': [], 'message': 'Quota exceeded'}",
                "{'account': 'acme', 'info': 'Upgrade your plan'}"
            })
    void aNoticeOnALaterPageIsNotTheEnd(String notice) {
        script(ok("{'data': [{'id': 1}], 'next': 'a', 'account': 'acme', 'status': 'ok'}"), ok(notice));
        assertHolds("sw.responses", failure("{" + CURSOR + "}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'data': null, 'next': null}",
                "{'account': 'acme', 'status': 'ok'}",
                "{'meta': {'result_count': 0, 'page': 2}}",
                "{'data': {}}",
                "{'data': [], 'message': 'Page number exceeds total pages'}",
                "{'data': [], 'status': 'ZERO_RESULTS'}",
                "{'message': 'No more results'}",
                "{'note': 'Figures are estimates'}"
            })
    void aLastPageMayLeaveOutItsList(String last) {
        script(
                ok(
                        "{'data': [{'id': 1}], 'next': 'a', 'account': 'acme', 'status': 'ok', 'note': 'Figures are estimates'}"),
                ok(last));
        assertEquals(json("[{'id': 1}]"), read("{" + CURSOR + "}"));
    }

    @Test
    void anObjectAfterPagesThatWereListsIsNoRecord() {
        script(ok("[{'id': 1}]"), ok("{'wait': 30}"));
        assertHolds("gave an error", failure("{'ms.parameters': [{'name': 'o', 'type': 'pagestart'}]}"));
    }

    @Test
    void aRuleForAMissingListDoesNotCoverAFailure() {
        String job = "{'sw.responses': [{'missing': 'data', 'action': 'empty'}], " + CURSOR + "}";
        script(ok("{'error': 'quota used up'}"));
        assertHolds("quota used up", failure(job));
        script(ok("{'error': 'no results'}"));
        assertEquals(json("[]"), read(job));
    }

    @Test
    void aFailedStatusOfAnObjectWithAnIdIsNotARequestError() {
        script(ok("{'id': 7, 'status': 'failed', 'error': 'disk full', 'data': [{'step': 1}]}"));
        assertEquals(json("[{'step': 1}]"), read("{'ms.data.field': 'data'}"));
    }

    @ParameterizedTest
    @CsvSource({
        "404,No such page,SOUND",
        "400,Bad request,SOUND",
        "500,Page 2 is out of range,SOUND",
        "404,The cursor has expired,TOLERATED",
        "500,Oops,TOLERATED",
        "503,No such page,TOLERATED"
    })
    void anErrorThatARuleMapsToEmptyEndsPagingUnlessItIsAnOutage(int status, String words, Page.Status expected) {
        script(
                ok("{'data': [{'id': 1}], 'next': 'a'}"),
                Server.bytes(status, words.getBytes(UTF_8), "Content-Type", "text/plain"));
        read("{'sw.responses': [{'status': " + status + ", 'action': 'empty'}], " + CURSOR + "}");
        assertEquals(expected, this.status);
    }

    @ParameterizedTest
    @CsvSource({"data.-1.id,KEYSET", "data.-1.updated,OPAQUE", "after,KEYSET", "since,OPAQUE"})
    void onlyACursorOnTheKeyCannotShift(String path, TokenKind expected) {
        script(ok("{'data': [{'id': 70, 'updated': 'x'}], 'after': 70, 'since': 'x'}"), ok("{'data': []}"));
        read("{" + CURSOR.replace("'next'", "'" + path + "'") + "}");
        assertEquals(expected, position.tokenKind());
    }
}
