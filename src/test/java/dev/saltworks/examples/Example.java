package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.merged;
import static dev.saltworks.testing.Workspace.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.run.SourceRequest;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A base for the test of one example: it runs the example's own file, with every host pointed at a stand-in. */
abstract class Example extends Scenario {
    /** Where every example's range begins. */
    static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final Path file;
    private final String asset;
    private final Map<String, String> secrets;

    /** The stream that the stand-in imitates; null for a job file. */
    private final String stream;

    Example(String fileName, String stream, String table, Map<String, String> secrets) {
        this.file = Path.of("apps/ingest/examples", fileName).toAbsolutePath();
        this.stream = stream;
        this.asset = table + ":1.0:1:/";
        this.secrets = secrets;
    }

    /** The stand-in. An assertion that fails in it becomes a 400, which the run's errors quote. */
    abstract MockResponse answer(Asked request);

    /** The settings that name a host. */
    abstract Json hosts();

    /** By path, the one page of each stream that the stand-in does not imitate. */
    Map<String, String> otherStreams() {
        return Map.of();
    }

    @BeforeEach
    void standIn() {
        space.environment.putAll(secrets);
        server.answer = request -> otherStreams().containsKey(request.path())
                ? Server.json(json(otherStreams().get(request.path())))
                : answer(request);
    }

    @Test
    void allOfItsStreamsRunWithoutWarnings() throws IOException {
        assertHolds("not run against the live service", Files.readString(file, UTF_8));
        Json result = clean(space.run(input(day(2), unhurried())));
        result.get("streams")
                .members()
                .forEach((name, own) -> assertTrue(own.get("requests").number(0) > 0, name));
        otherStreams()
                .keySet()
                .forEach(path -> assertTrue(
                        server.asked.stream().anyMatch(request -> request.path().equals(path)), path));
    }

    SourceRequest order() {
        return SourceRequest.read(space, input(day(40), Json.object()));
    }

    private Json input(Instant now, Json set) {
        return Json.object()
                .with("job", file.toString())
                .with("set", merged(set, hosts()))
                .with("now", now);
    }

    Json run(Instant now) {
        return run(now, Json.object());
    }

    /** Forgets the requests of earlier runs. */
    Json run(Instant now, Json set) {
        server.asked.clear();
        Json result = space.run(input(now, set).with("streams", stream));
        secrets.values().forEach(secret -> space.assertHidden(secret, result));
        return stream == null || !result.has("streams")
                ? result
                : result.get("streams").get(stream);
    }

    /** For a test of so many pages that the API's own rate would make it slow. */
    Json unhurried() {
        return Json.object().with(stream == null ? "sw.rate.limit" : "rate", "1000/s");
    }

    static Json clean(Json result) {
        assertEquals(List.of(), succeeded(result).get("warnings").items());
        return result;
    }

    /** So many days after {@link #START}. */
    static Instant day(double days) {
        return START.plusSeconds(Math.round(days * Duration.ofDays(1).toSeconds()));
    }

    /** The table holds exactly these records, each with all of its fields and no others, in any order. */
    void assertRows(Collection<Json> expected) {
        List<String> rows = space.rows(asset).stream()
                .map(row -> {
                    Map<String, Json> fields = row.members();
                    fields.keySet().removeIf(name -> MetadataColumns.ALL.contains(name) || name.startsWith("_"));
                    return canonical(Json.of(fields)).toString();
                })
                .sorted()
                .toList();
        assertIterableEquals(
                expected.stream().map(row -> canonical(row).toString()).sorted().toList(), rows);
    }

    /** Without nulls and with members by name, since a table has every column in every row. */
    private static Json canonical(Json value) {
        if (!value.isObject()) {
            return value;
        }
        Map<String, Json> members = new TreeMap<>(value.members());
        members.values().removeIf(Json::isNull);
        members.replaceAll((name, member) -> canonical(member));
        return Json.of(members);
    }

    static List<Json> page(List<Json> records, int offset, int size) {
        return records.stream().skip(offset).limit(size).toList();
    }

    static boolean within(Instant time, Instant low, Instant high) {
        return !time.isBefore(low) && time.isBefore(high);
    }
}
