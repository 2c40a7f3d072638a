package dev.saltworks.lake;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistrationTest extends Scenario {
    private static final String ASSET = Workspace.ASSET;

    @Test
    void locationsAreReadInOrderUntilOneStillHasTheRows() {
        Cli cli = new Cli(space);
        Dataset<Row> rows = Spark.session()
                .sql("SELECT * FROM VALUES (1L, '007'), (2L, 'a,\"b\"\\nc') AS t(id, code)")
                .coalesce(1);
        Path delta = space.folder.resolve("the delta");
        Path parquet = space.folder.resolve("parquet");
        rows.write().format("delta").save(delta.toString());
        rows.write().parquet(parquet.toString());
        Path csv = space.write("copy [1].csv", "\uFEFFid;code\r\n1;007\r\n2;\"a,\"\"b\"\"\nc\"\r\n");
        Path jsonl = space.write(
                "copy.jsonl", "{\"id\": 2, \"code\": \"a,\\\"b\\\"\\nc\"}\n{\"id\": 1, \"code\": \"007\"}\n");
        cli.run(0, "catalog", "register", ASSET, delta, parquet, csv, "--data-time", "2024-06-01");
        assertHolds(
                "does not hold the same rows",
                cli.run(2, "catalog", "register", ASSET + ":0", space.write("other.csv", "id,code\n1,7\n2,x\n")));
        cli.run(0, "catalog", "register", ASSET + ":0", "jsonl=" + jsonl);
        assertEquals(
                List.of("delta", "parquet", "csv", "jsonl"),
                cli.json("show", ASSET).get("locations").items().stream()
                        .map(each -> each.get("format").text())
                        .toList());

        rows.write().format("delta").mode("append").save(delta.toString());
        List<Runnable> losses = List.of(
                () -> {},
                () -> StoragePath.of(delta.toString(), space::hadoop).list().stream()
                        .filter(file -> !file.isFolder())
                        .forEach(StoragePath::delete),
                () -> StoragePath.of(parquet.toString(), space::hadoop).delete(),
                () -> space.write("copy [1].csv", "id;code\n"));
        for (Runnable loss : losses) {
            loss.run();
            assertEquals(List.of("1:007", "2:a,\"b\"\nc"), space.cells("id", "code"));
        }
        assertHolds("is read from file:" + jsonl, space.said);
        space.write("copy.jsonl", "");
        assertHolds("can no longer be read", cli.run(1, "cat", ASSET));
    }

    @Test
    void csvIsTextUnlessItsSchemaIsGivenAndAnIngestLeavesItAlone() {
        Cli cli = new Cli(space);
        Path csv = space.write("a.csv", "id,day\n01,2024-06-01\n");
        cli.run(0, "catalog", "register", ASSET, csv);
        assertEquals(List.of("01"), space.cells("id"));
        assertHolds(
                "registered where it lies",
                assertStatus("refused", space.ingest(job("{}"))).get("errors"));
        cli.run(0, "catalog", "restore", ASSET + ":0");
        assertFalse(space.asset().require(1).isRegistered());
        assertEquals(List.of("01"), space.cells("id"));
        cli.run(0, "catalog", "register", "typed:1.0:1:/", csv, "--schema", "id BIGINT, day DATE");
        assertEquals("{\"id\":1,\"day\":\"2024-06-01\"}\n", cli.run(0, "cat", "typed:1.0:1:/"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
 a,b/1,2,3 | every row as wide
 {"a": 1}/{"a": | one JSON object
 a/é | not valid UTF-8. Name its encoding
            a,b/1,"5 inch/2,c | Unclosed
            a,b/1/2,3 | line 2 has fewer cells
 """)
    void aFileThatWouldBeMisreadIsRefused(String lines, String fault) {
        Path file = space.write("data", (lines.replace('/', '\n') + "\n").getBytes(StandardCharsets.ISO_8859_1));
        assertHolds(fault, new Cli(space).run(2, "catalog", "register", ASSET, file));
        assertEquals(Optional.empty(), space.asset().active());
    }

    @Test
    void aLossySchemaOrAnOptionWithACredentialIsRefused() {
        Cli cli = new Cli(space);
        for (String price : List.of("1,50", "2.999")) {
            assertHolds(
                    "Row 1 has",
                    cli.run(
                            2,
                            "catalog",
                            "register",
                            ASSET,
                            space.write("a.csv", "id;price\n1;" + price + "\n"),
                            "--schema",
                            "id INT, price DECIMAL(10,2)"));
        }
        assertHolds(
                "\"a.y\" is missing",
                cli.run(
                        2,
                        "catalog",
                        "register",
                        ASSET,
                        space.write("a.jsonl", "{\"a\": {\"x\": 1, \"y\": 2}}"),
                        "--schema",
                        "a STRUCT<x: BIGINT>"));

        assertHolds(
                "cannot hold credentials",
                cli.run(2, "catalog", "register", ASSET, space.folder.resolve("a.csv"), "--option", "password=x"));
        cli.run(
                0,
                "catalog",
                "register",
                ASSET,
                space.write("parts/zip=00123/a.csv", "a\n1\n").getParent().getParent());
        assertEquals(List.of("1:00123"), space.cells("a", "zip"));
        Workspace.succeeded(space.select("1 AS a", "b:1:1:/"));
        assertHolds(
                "belongs to an asset", cli.run(2, "catalog", "register", "c:1:1:/", Path.of(space.lake, "b/1/1/data")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Report, June~~id;note~1;\"a~\"\"b\"\"\"~2;~",
                "sep=|~id|note~1|\"a~\"\"b\"\"\"~|~2|~~Made by Example Reports",
                "id, note,~1, \"a~\"\"b\"\"\",\r~2, ,~"
            })
    void csvAsPeopleSaveItGivesTheRowsThatAnIngestWouldRead(String text) {
        Cli cli = new Cli(space);
        cli.run(
                0,
                "catalog",
                "register",
                ASSET,
                space.write("a.csv", text.replace('~', '\n')),
                "--schema",
                "id BIGINT, note STRING");
        assertEquals(List.of("1:a\n\"b\"", "2:null"), space.cells("id", "note"));
        cli.run(0, "catalog", "register", ASSET + ":0", space.write("clean.csv", "id,note\n1,\"a\n\"\"b\"\"\"\n2,\n"));
    }
}
