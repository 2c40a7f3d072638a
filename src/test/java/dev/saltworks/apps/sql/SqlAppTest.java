package dev.saltworks.apps.sql;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.api.Json;
import dev.saltworks.lake.Origin;
import dev.saltworks.runtime.Launcher;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlAppTest extends Scenario {
    private Json sql(String steps) {
        return Launcher.run("sql", space, Workspace.json("{'steps': [" + steps + "]}"));
    }

    @Test
    void parametersAreBoundAndNeverPasted() {
        String text = "x' OR '1'='1 ${env:HOME} :n";
        Json step = Json.object()
                .with(
                        "sql",
                        "SELECT :text AS text, :n + 1 AS n, :exact AS exact, :flag AS flag, CAST(:none AS STRING) AS none, date_add(DATE '2024-06-01', :n) AS day;")
                .with(
                        "params",
                        Workspace.json("{'n': 2, 'exact': 0.10, 'flag': true, 'none': null}")
                                .with("text", text))
                .with("output", Map.of("asset", Workspace.ASSET));
        succeeded(sql(step.toString()));
        assertEquals(
                List.of(text + ":3:0.1:true:null:2024-06-03"),
                space.cells("text", "n", "exact", "flag", "none", "day").stream()
                        .map(row -> row.replace("0.10", "0.1"))
                        .toList());
    }

    @Test
    void anOutputsLineageHasTheImportsAndStepsItUsesAndAFailureNamesWhatWasPublished() {
        Path file = space.write("twice.sql", "\uFEFF-- Doubles.\r\nSELECT 2 * n AS n FROM one;\r\n");
        Json result = sql("""
  {'sql': 'SELECT 1 AS n', 'alias': 'one', 'output': {'asset': 'one:1.0:1:/'}},
  {'name': 'aside', 'sql': 'SELECT 5 AS n', 'alias': 'five'},
  {'name': 'double', 'sqlFile': '%s', 'alias': 'two'},
  {'name': 'last', 'sql': 'SELECT * FROM TWO', 'output': {'asset': 'case:1.0:1:/'}},
  {'name': 'wrong', 'sql': 'SELECT m FROM two'}""".formatted(file));
        assertHolds("wrong: [UNRESOLVED_COLUMN", assertStatus("failed", result).get("errors"));
        assertEquals(
                "[\"one:1.0:1:/:0\",\"case:1.0:1:/:0\"]", result.get("assets").text());
        assertEquals(List.of("2"), space.cells("n"));
        Origin origin = space.asset().require(0).provenance().origin();
        assertEquals("[one:1.0:1:/:0]", origin.upstream().toString());
        assertEquals(
                List.of("double", "last"),
                origin.arguments().get("steps").items().stream()
                        .map(step -> step.get("name").text())
                        .toList());
        assertHolds("SELECT 2 * n", origin.arguments());
        assertFalse(Spark.session().catalog().tableExists("two"));
    }

    @Test
    void badInputGetsEveryFaultBeforeSparkStarts() {
        Json result = sql(
                "{'sqll': 'x', 'alias': 'a b', 'imports': [{'alias': 'a', 'asset': 'calls'}]}, {'sqlFile': 'none.sql', 'params': {'l': []}, 'output': {'asset': 'a:1:1:/:0', 'dataTime': 'soon'}}");
        assertEquals(8, assertStatus("refused", result).get("errors").items().size(), result::toString);
        assertHolds("steps[0].sqll: is not known. Did you mean \\\"sql\\\"?", result);
        assertFalse(space.usedSpark);
    }

    @Test
    void aColumnThatDeltaWouldDropOrRefuseIsNamedAndAFailingQueryPublishesNothing() {
        assertEquals(
                3,
                assertStatus("refused", space.select("NULL AS a, count(1), 1 AS b, 2 AS B", Workspace.ASSET))
                        .get("errors")
                        .items()
                        .size());
        assertHolds(
                "no such day",
                assertStatus(
                                "failed",
                                space.select(
                                        "CAST(raise_error('no such day') AS INT) AS a FROM range(1)", Workspace.ASSET))
                        .get("errors"));
        assertEquals(Optional.empty(), space.asset().active());
    }

    @Test
    void theCommandPrintsAQuerysRows() {
        succeeded(space.select("id FROM range(150)", Workspace.ASSET));
        Cli cli = new Cli(space);
        assertEquals(
                "{\"id\":7,\"id_2\":8}\n",
                cli.run(
                        0,
                        "sql",
                        "SELECT id, id + 1 AS id FROM t WHERE id = :n",
                        "--import",
                        "t=" + Workspace.ASSET,
                        "--param",
                        "n=7",
                        "--format",
                        "jsonl"));
        assertHolds("the first 100 rows", cli.run(0, "sql", "SELECT * FROM t", "--import", "t=" + Workspace.ASSET));
        assertEquals("[{\"n\":1}]", cli.json("sql", "SELECT 1 AS n").get("rows").text());
        assertHolds("PARSE_SYNTAX_ERROR", cli.run(2, "sql", "SELEKT 1"));
    }

    @Test
    void anImportCannotBeWrittenToAndACommandsSecretsAreNotStored() {
        succeeded(space.select("1 AS n", Workspace.ASSET));
        new Cli(space).run(2, "sql", "INSERT OVERWRITE t VALUES (7)", "--import", "t=" + Workspace.ASSET);
        Json result = succeeded(sql("""
 {'sql': 'SET fs.s3a.secret.key=hush-hush'}, {'sql': "CREATE TEMP VIEW v USING csv OPTIONS (path '%s', password 'hush-hush-too')"},
 {'sql': "SELECT 1 AS n, TIMESTAMP_NTZ '2024-06-01 00:00:00' AS at WHERE :key = '1'", 'params': {'key': '1'}, 'output': {'asset': 'case:1.0:1:/'}}""".formatted(space.write("v.csv", "a\n"))));
        space.assertHidden("hush-hush", result);
        assertHolds(
                "SELECT 1 AS n", space.asset().require(1).provenance().origin().arguments());
        assertEquals(List.of("1"), space.cellsOf(Workspace.ASSET + ":0", "n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "'alias': 'n',"})
    void aCheckThatNoStepReadsIsRunBeforeTheStepsAfterIt(String alias) {
        String steps = """
        {'name': 'check', %s 'sql': 'SELECT assert_true(id < %d, "too many") FROM range(3)'},
        {'sql': 'SELECT 1 AS n, "from n" AS text', 'output': {'asset': 'case:1.0:1:/'}}""";
        assertEquals(
                Json.of(List.of("check: The SQL raised an error: too many")),
                assertStatus("failed", sql(steps.formatted(alias, 2))).get("errors"));
        assertEquals(List.of(), space.rows());
        succeeded(sql(steps.formatted(alias, 3)));
    }

    @Test
    void anUpstreamWhoseFolderCannotBeWrittenCostsOnlyItsDownstreamLink() {
        succeeded(space.select("1 AS n", "one:1.0:1:/"));
        // A file in the folder's place stops root too, as permissions would not.
        space.write("my lake/one/1.0/1/data/_saltworks/downstream", "");
        for (int run = 0; run < 2; run++) {
            Json result = succeeded(
                    sql(
                            "{'imports': [{'alias': 'one', 'asset': 'one:1.0:1:/'}], 'sql': 'SELECT * FROM one', 'output': {'asset': 'case:1.0:1:/'}}"));
            assertHolds("one:1.0:1:/:0 cannot be written", result.get("warnings"));
        }
        assertEquals("[one:1.0:1:/:0]", space.asset().require(1).upstream().toString());
    }
}
