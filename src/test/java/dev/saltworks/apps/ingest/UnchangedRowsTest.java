package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Jobs;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Spark;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnchangedRowsTest extends Scenario {
    private final Map<String, Json> rows = new TreeMap<>();
    private int day;

    private List<Long> ingest(String engine, String more) {
        server.answer = request -> Server.json(rows.values());
        Json job = job("{'extract.primary.key.fields': 'id', 'sw.unchanged': 'keep', 'sw.file.rows': 100}")
                .withAll(json(more));
        Json counts = succeeded(space.ingest(job.with("sw.engine", engine), LocalDate.of(2024, 1, ++day)))
                .get("rows");
        return Stream.of("inserted", "updated", "unchanged", "deleted")
                .map(name -> counts.get(name).number(-1))
                .toList();
    }

    private void put(int id, String more) {
        String key = String.format("%04d", id);
        rows.put(key, json("{'v': 1, 'o': {'a': [1, null]}}").with("id", key).withAll(json(more)));
    }

    private Set<String> files() {
        return Set.of(Spark.session()
                .read()
                .format("delta")
                .load(space.asset().table().uri())
                .inputFiles());
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "spark"})
    void onlyTheFilesInWhichARowChangedAreRewritten(String engine) {
        String versioned = "{'extract.delta.fields': 'v'}";
        IntStream.range(0, 400).forEach(id -> put(id, "{}"));
        ingest(engine, versioned);
        Set<String> first = files();

        // An absent member is the same as a null.
        put(5, "{'none': null, 'o': {'b': null, 'a': [1, null]}}");
        assertEquals(List.of(0L, 0L, 400L, 0L), ingest(engine, versioned));
        assertEquals(first, files());
        assertEquals(0, space.asset().require(null).number());

        put(7, "{'o': {'a': [1]}}");
        put(8, "{'o': 'is rescued'}");
        put(150, "{'v': 0}");
        put(400, "{}");
        assertEquals(List.of(1L, 2L, 397L, 0L), ingest(engine, versioned));
        assertEquals(3, files().stream().filter(first::contains).count());
        assertEquals(
                3,
                space.rows().stream()
                        .filter(row -> row.get("dilExtractedDate").number(0)
                                > Instant.parse("2024-01-02T00:00:00Z").toEpochMilli())
                        .count());

        assertEquals(
                List.of(0L, 400L, 0L, 0L), ingest(engine, "{'extract.delta.fields': 'v', 'sw.unchanged': 'rewrite'}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "spark"})
    void aSnapshotStillEndsWithExactlyItsOwnRows(String engine) {
        put(9, "{}");
        ingest(engine, "{'job.name': 'other'}");
        rows.clear();
        String snapshot = "{'extract.table.type': 'SNAPSHOT_ONLY', 'extract.delta.fields': 'v'}";
        IntStream.range(0, 3).forEach(id -> put(id, "{}"));
        assertEquals(List.of(3L, 0L, 0L, 1L), ingest(engine, snapshot));

        rows.remove("0000");
        put(1, "{'v': 0}");

        assertEquals(List.of(0L, 1L, 1L, 1L), ingest(engine, snapshot));
        assertEquals(List.of("0001:0", "0002:1"), space.cells("id", "v"));
        assertEquals(1, space.asset().jobs().size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "spark"})
    void aRowThatMovesToAnotherUnitHasChanged(String engine) {
        put(1, "{}");
        String unit = "{'ms.watermark': [{'name': 'u', 'type': 'unit', 'units': 'NAME'}]}";
        ingest(engine, unit.replace("NAME", "a"));

        assertEquals(List.of(0L, 1L, 0L, 0L), ingest(engine, unit.replace("NAME", "b")));
    }

    @Test
    void itIsRefusedWithoutKeys() {
        assertHolds("Set extract.primary.key.fields", Jobs.faults("{'sw.unchanged': 'keep'}"));
    }
}
