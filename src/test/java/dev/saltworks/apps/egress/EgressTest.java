package dev.saltworks.apps.egress;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.runtime.Launcher;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import mockwebserver3.MockResponse;
import mockwebserver3.SocketEffect;
import org.junit.jupiter.api.Test;

class EgressTest extends Scenario {
    private Json egress(String path, String properties) {
        return job(properties).with("ms.secondary.input", List.of(Map.of("path", path, "category", "payload")));
    }

    private Json send(Json job) {
        server.asked.clear();
        return Launcher.run("egress", space, Workspace.input(job, Workspace.NOW));
    }

    private String rows(String... lines) {
        return space.write("rows.csv", "id,v\n" + String.join("\n", lines) + "\n")
                .toString();
    }

    /** By the ids of each batch, its idempotency key. */
    private Map<String, String> keys() {
        Map<String, String> keys = new TreeMap<>();
        for (Server.Asked asked : List.copyOf(server.asked)) {
            String ids = asked.json().items().stream()
                    .map(row -> row.get("id").text())
                    .collect(Collectors.joining(","));
            String earlier = keys.put(ids, asked.headers().get("Idempotency-Key"));
            assertTrue(earlier == null || earlier.equals(keys.get(ids)), "a retry has another key");
        }
        return keys;
    }

    @Test
    void aRerunResendsOnlyUnacknowledgedBatchesUnchangedEvenIfThePayloadHasGrown() {
        Json job = egress(
                rows("1,a", "2,a", "3,a", "4,a", "5,a", "6,a", "7,a"),
                "{'sw.batch.size': 2, 'extract.primary.key.fields': 'id'}");
        server.answer =
                request -> switch (request.json().items().get(0).get("id").text()) {
                    case "3" -> Server.reply(422, Map.of("error", "not now"));
                    case "5" ->
                        new MockResponse.Builder()
                                .onResponseStart(SocketEffect.ShutdownConnection.INSTANCE)
                                .build();
                    case "7" -> Server.bytes(302, new byte[0], "Location", "/login");
                    default -> Server.bytes(200, "OK".getBytes(UTF_8));
                };
        Json first = Workspace.assertStatus("failed", send(job));
        assertEquals(
                Workspace.json("{'planned': 4, 'acknowledged': 1, 'rejected': 2, 'unknown': 1, 'unsent': 0}"),
                first.get("batches"));
        Map<String, String> before = keys();
        assertHolds("The outcome of batch " + before.get("5,6") + " is unknown", first.get("errors"));
        assertEquals(
                List.of("acknowledged:200:0", "rejected:302:1", "rejected:422:2", "unknown:null:2"),
                space.cells("outcome", "status", "failedRows"));

        serve("{'taken': true}");
        rows("0,a", "7,a", "6,a", "5,a", "4,a", "3,a", "2,changed", "1,a");
        assertEquals(List.of(), succeeded(send(job)).get("warnings").items());
        Map<String, String> after = keys();
        String changed = after.remove("0,2");
        before.remove("1,2");
        assertEquals(before, after);

        // A value that was acknowledged once is sent anew when a row returns to it.
        rows("0,a", "1,a", "2,a", "3,a");
        assertEquals(3, succeeded(send(job)).get("rows").get("sentBefore").number(0));
        assertEquals(Set.of("2"), keys().keySet());
        assertNotEquals(changed, keys().get("2"));
        assertHolds("[{\"taken\":true}]", space.cells("response"));
    }

    @Test
    void aStoppedRunIsReportedAndGoesOnWithTheSameKeys() {
        Json job = egress(rows("1,a", "1,a", "2,a", "3,a"), "{'sw.batch.size': 1, 'sw.connections': 1}");
        server.answer = request -> {
            space.stopping = server.asked.size() == 3;
            return Server.json(Map.of())
                    .newBuilder()
                    .headersDelay(space.stopping ? 3 : 0, TimeUnit.SECONDS)
                    .build();
        };
        Workspace.assertStatus("failed", send(job));
        String key = server.asked.get(2).headers().get("Idempotency-Key");
        assertEquals(
                3,
                server.asked.stream()
                        .map(asked -> asked.headers().get("Idempotency-Key"))
                        .distinct()
                        .count());
        space.stopping = false;
        serve("{}");
        assertHolds("is unknown", succeeded(send(job)).get("warnings"));
        assertEquals(Set.of("2", "3"), keys().keySet());
        assertEquals(key, keys().get("2"));
        assertEquals(Collections.nCopies(4, "acknowledged"), space.cells("outcome"));
    }

    @Test
    void anAssetGoesOutByUnitAndWindowAndSomeRowsMayFail() {
        succeeded(space.select(
                "id, IF(id % 2 = 0, \"O'Brien\", '../x') AS customer, date_add('2024-06-09', CAST(id DIV 4 AS INT)) AS day, 1.50 AS price FROM range(12)",
                "calls:1.0:1:/"));
        Json job = egress("calls:1.0:1:/", """
            {'ms.source.uri': '${base}/c/{{customer}}', 'sw.batch.field': 'rows', 'sw.idempotency.header': 'X-Request-Id', 'ms.data.field': 'results',
             'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-06-10', 'to': '-'}}, {'name': 'customer', 'units': ["O'Brien", '../x']}],
             'ms.parameters': [{'name': 'day', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyy-MM-dd'}],
             'ms.work.unit.partition': 'daily', 'sw.time.field': 'day', 'ms.authentication': {'token': '${env:CASE_SECRET}'},
             'ms.validation.attributes': {'threshold': '20', 'criteria': 'fail', 'errorColumn': 'error'}}""");
        server.answer = request -> Server.json(Map.of(
                "results",
                request.json().get("rows").items().stream()
                        .map(row -> Map.of("error", row.get("id").number(0) == 5 ? "bad" : ""))
                        .toList()));
        Json result = succeeded(send(job));
        assertHolds("1 of 8 rows failed", result.get("warnings"));
        assertEquals(4, result.get("rows").get("outside").number(0));
        assertEquals(
                List.of(
                        "/c/..%2Fx 2024-06-10 5",
                        "/c/..%2Fx 2024-06-11 9", "/c/O%27Brien 2024-06-10 4", "/c/O%27Brien 2024-06-11 8"),
                server.asked.stream()
                        .map(asked -> asked.path() + " "
                                + asked.json().get("day").text() + " "
                                + asked.json().get("rows").items().get(0).get("id"))
                        .sorted()
                        .toList());
        assertHolds("\"price\":1.50}", server.asked.get(0).body());
        assertNotNull(server.asked.get(0).headers().get("X-Request-Id"));
        assertEquals("[calls:1.0:1:/:0]", space.asset().require(null).upstream().toString());
        space.assertHidden("case-secret-7f3a", result);
    }

    @Test
    void withoutABatchSizeEachRowIsABodyAndADryRunOnlyShowsIt() {
        space.write("out/a/rows.jsonl", "{\"id\": 1, \"tags\": [\"x\"], \"private\": 0}\n");
        Path job = space.write(
                "send.json",
                job("{'ms.watermark': [{'name': 'shop', 'units': 'a,b'}], 'ms.secondary.input': [{'path': 'out/{{shop}}', 'fields': ['id', 'tags'], 'category': 'payload'}]}")
                        .toString());
        Cli cli = new Cli(space);
        assertHolds("{\"shop\":\"a\",\"id\":1,\"tags\":[\"x\"]}", cli.run(0, "egress", job, "--dry-run"));
        assertHolds("[{\"id\":1,\"tags\":[\"x\"]}]", cli.run(0, "egress", job, "--dry-run", "--set=sw.batch.size=5"));
        assertHolds("saltworks egress", cli.run(2, "ingest", job));
        assertHolds("--dry-run", cli.run(2, "preview", job));
        assertEquals(List.of(), server.asked);
    }

    @Test
    void aCsvColumnWithAnyTextIsSentAsTextWithoutResendingEarlierRows() {
        Json job = egress(rows("1,90210"), "{'sw.batch.size': 9, 'extract.primary.key.fields': 'ID'}");
        serve("{}");
        assertHolds(
                "1 of the payload's 1 rows have no key", succeeded(send(job)).get("warnings"));
        assertEquals("[{\"id\":1,\"v\":90210}]", server.asked.get(0).body());

        rows("1,90210", "2,1.50", "3,00501", "4,");
        succeeded(send(job));
        assertEquals(
                Workspace.json("[{'id': 2, 'v': '1.50'}, {'id': 3, 'v': '00501'}, {'id': 4, 'v': null}]"),
                server.asked.get(0).json());
    }

    @Test
    void theFailureThresholdWorksAsInDil() {
        assertEquals(
                List.of(true, false, true, false, false),
                List.of(
                        new EgressSpec.Validation(10, false, null).passes(100, 9),
                        new EgressSpec.Validation(10, false, null).passes(100, 10),
                        new EgressSpec.Validation(90, true, null).passes(100, 10),
                        new EgressSpec.Validation(90, true, null).passes(100, 11),
                        new EgressSpec.Validation(0, true, null).passes(3, 3)));
    }
}
