package dev.saltworks.table.kernel;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.DataSkipping;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(DataSkipping.class)
class LocalTableTest extends Scenario {
    private int day;

    private Json ingest(String rows) {
        serve(rows);
        return succeeded(space.ingest(
                job("{'extract.primary.key.fields': 'id'}"),
                LocalDate.of(2024, 1, 1).plusDays(++day)));
    }

    private void sql(String statement) {
        Spark.session()
                .sql(statement.replace(
                        "THE_TABLE", "delta.`" + space.asset().table().uri() + "`"));
    }

    private Path log() {
        return Path.of(space.asset().table().toString(), "_delta_log");
    }

    private List<String> bySpark() {
        return space.rowsBySpark(Workspace.ASSET).stream()
                .map(row -> row.get("id") + ":" + row.get("v"))
                .sorted()
                .toList();
    }

    @Test
    void loadsMergesNewColumnsAndReadsNeedNoSparkInAnyFolder() {
        space.lake = space.folder.resolve("a b%20#é?").toString();
        ingest("[{'id': 1, 'v': 1}]");
        serve("[{'id': 1, 'v': 2, 'o': {'p': [1]}}, {'id': 2, 'v': 2}]");
        Json result = succeeded(
                space.ingest(job("{'extract.primary.key.fields': 'id', 'sw.retention.days': 9}"), "2024-02-01"));
        Json child = job(
                "{'sw.asset': 'child:1.0:1:/', 'ms.secondary.input': [{'path': 'case:1.0:1:/', 'fields': ['id']}]}");

        assertEquals(2, succeeded(space.ingest(child)).get("requests").number(0));
        assertEquals(
                List.of("local", "null"),
                List.of(result.get("engine").text(), result.get("handedToSpark").text()));
        assertEquals(List.of("1:2", "2:2"), space.cells("id", "v"));
        assertEquals(List.of("1:1"), space.cellsOf(Workspace.ASSET + ":0", "id", "v"));
        assertFalse(space.usedSpark);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ALTER TABLE THE_TABLE SET TBLPROPERTIES ('delta.enableDeletionVectors' = true) | deletionVectors
            ALTER TABLE THE_TABLE ADD CONSTRAINT positive CHECK (id > 0) | constraints
            ALTER TABLE THE_TABLE SET TBLPROPERTIES ('delta.enableChangeDataFeed' = true) | changeDataFeed
            """)
    void aTableThatIsNotPlainGoesToSparkWhichIsSaid(String change, String reason) {
        ingest("[{'id': 1, 'v': 1}, {'id': 2, 'v': 1}]");
        sql(change);
        sql("DELETE FROM THE_TABLE WHERE id = 2");

        Json result = ingest("[{'id': 1, 'v': 2}]");

        assertHolds(reason, result.get("handedToSpark"));
        assertHolds("Spark takes over the table, because", space.said);
        assertEquals(List.of("1:2"), space.cells("id", "v"));
    }

    @Test
    void aCommitOfAnotherToolJustBeforeOursIsKeptAndOurFilesAreNotLeftBehind() {
        ingest("[{'id': 1, 'v': 1}, {'id': 2, 'v': 1}]");
        space.onStatus = line -> {
            if (line.equals("Committing: writing to Delta")) {
                sql("UPDATE THE_TABLE SET v = 7 WHERE id = 2");
            }
        };

        assertHolds(
                "another tool changed the table", ingest("[{'id': 1, 'v': 2}]").get("handedToSpark"));
        assertEquals(List.of("1:2", "2:7"), space.cells("id", "v"));
        assertEquals(
                1,
                space.asset().table().list().stream()
                        .filter(file -> file.name().startsWith("part-local"))
                        .count());
    }

    @Test
    void theTimesThatSparkWritesByDefaultSurviveARewrite() {
        serve("[{'id': 1, 'v': '1969-12-31T23:59:59.5Z'}, {'id': 2, 'v': '2024-01-01T00:00:00.000001Z'}]");
        succeeded(space.ingest(
                job("{'extract.primary.key.fields': 'id', 'ms.data.default.type': {'v': 'timestamp'}}"), "2024-01-01"));
        sql("UPDATE THE_TABLE SET id = id");

        assertTrue(ingest("[{'id': 3}, {'id': 2}]").get("handedToSpark").isNull());
        assertEquals(List.of("1:\"1969-12-31T23:59:59.500Z\"", "2:null", "3:null"), bySpark());
    }

    @Test
    void checkpointsKeepTheTombstonesThatVacuumGoesByAndNoneOfARestoredFile() throws IOException {
        IntStream.range(0, 13).forEach(version -> ingest("[{'id': 1, 'v': " + version + "}]"));
        sql("RESTORE TABLE THE_TABLE TO VERSION AS OF 3");
        IntStream.range(14, 21).forEach(version -> ingest("[{'id': " + version + ", 'v': 0}]"));

        Dataset<Row> checkpoint = Spark.session()
                .read()
                .parquet(
                        log().resolve("00000000000000000020.checkpoint.parquet").toString());
        List<Row> removed =
                checkpoint.where("remove IS NOT NULL").select("remove.path").collectAsList();
        assertEquals(12, removed.size());
        assertTrue(Collections.disjoint(removed, checkpoint.select("add.path").collectAsList()));

        List<String> rows = space.cells("id", "v");
        for (int version = 0; version < 20; version++) {
            Files.delete(log().resolve(String.format("%020d.json", version)));
        }
        assertEquals(8, rows.size());
        assertHolds("1:3", rows);
        assertEquals(rows, space.cells("id", "v"));
        assertEquals(rows, bySpark());
    }
}
