package dev.saltworks.lake;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.catalog.Database;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.ScheduleTrigger;
import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A lake and a database as format version 1 wrote them. They are never made again: every later release must open them. */
class FormatOneTest extends Scenario {
    @Test
    void itsRowsCoverageLineageAndExecutionsOpenWholeAndAJobGoesOn() throws IOException {
        Path stored = Path.of("src/test/resources/lake-format-1");
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.toList()) {
                Files.copy(file, Path.of(space.lake).resolve(stored.relativize(file)));
            }
        }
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
}
