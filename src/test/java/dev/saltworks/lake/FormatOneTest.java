package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.catalog.Database;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.ScheduleTrigger;
import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lake and a database as format version 1 wrote them. They are never made again: every later release must open them. */
class FormatOneTest extends Scenario {
    @Test
    void aFormatOneLakeKeepsItsRowsCoverageLineageAndExecutionsAndItsJobContinues() throws IOException {
        copyToLake("lake-format-1");
        assertEquals(List.of("01"), space.cellsOf(Workspace.ASSET + ":0", "day"));
        assertEquals(List.of("2"), space.cellsOf("total:1.0:1:/", "days"));
        Cli cli = new Cli(space);
        assertEquals(
                "Data", cli.json("catalog", "list", "case:1.0:1").get("team").text());
        assertEquals("succeeded", cli.json("execution", "show", 1).get("state").text());
        Definitions definitions = Definitions.load(space, StoragePath.of(space.lake + "/_config", space::hadoop));
        assertEquals(
                List.of(),
                new ScheduleTrigger(Database.open(Database.defaultUrl(space)))
                        .tick(definitions, Instant.parse("2024-06-03T12:00:00Z"), false));

        server.answer =
                request -> Server.json(List.of(Map.of("day", request.url().queryParameter("day"))));
        cli.run(
                0,
                "ingest",
                space.lake + "/_config/case.json",
                "--set",
                "ms.source.uri=" + server.base(),
                "--now",
                "2024-06-04");
        assertEquals(List.of(1, List.of("01", "02", "03")), List.of(server.asked.size(), space.cells("day")));
        assertEquals(
                "[\"case:1.0:1:/:1\"]",
                cli.json("show", "total:1.0:1:/").get("staleBecause").text());
    }

    private void copyToLake(String fixture) throws IOException {
        FileUtils.copyDirectory(Path.of("src/test/resources", fixture).toFile(), new File(space.lake));
    }

    /** The fixture's second run failed on one page of a unit that it had split. Its job reaches the server as a proxy, so that its address stays the same. */
    @ParameterizedTest
    @ValueSource(strings = {"local", "spark"})
    void aRunResumesFromFormatOneStagingFiles(String engine) throws IOException {
        copyToLake("lake-format-1-staging");
        for (StoragePath entry :
                space.asset().staging().list().get(0).child("journal").list()) {
            entry.write(new String(entry.read().orElseThrow(), UTF_8)
                    .replaceAll("\"stagedAt\":\\d+", "\"stagedAt\":" + System.currentTimeMillis())
                    .getBytes(UTF_8));
        }
        server.answer = request -> Server.json(Map.of(
                "total",
                200,
                "data",
                IntStream.range(150, 160)
                        .mapToObj(n -> Map.of("id", "large/2024-06-02/" + n, "n", n))
                        .toList()));
        Json result = new Cli(space)
                .json(
                        "ingest",
                        space.lake + "/job.json",
                        "--now",
                        "2024-06-03",
                        "--engine",
                        engine,
                        "--set",
                        "source.conn.use.proxy.url=127.0.0.1",
                        "--set",
                        "source.conn.use.proxy.port=" + server.mock.getPort());
        assertEquals(engine, result.get("engine").text());
        assertEquals(
                List.of("150"),
                server.asked.stream().map(request -> request.query("offset")).toList());
        assertEquals(2 * 215, Set.copyOf(space.cells("id")).size());
    }
}
