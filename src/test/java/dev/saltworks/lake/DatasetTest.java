package dev.saltworks.lake;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.runtime.Launcher;
import dev.saltworks.table.spark.SparkTypes;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetTest extends Scenario {
    private static final String KEYED = "{'extract.primary.key.fields': 'id'}";

    /** Sums a column, without any lineage code of its own. */
    public static final class Total implements DataApplication {
        @Override
        public Json run(AppContext context, Json input) {
            context.publish("total:1.0:1:/", context.load(Workspace.ASSET).selectExpr("sum(id) AS total"));
            return Json.object();
        }
    }

    private Json daily(String properties, int day) {
        server.answer = request ->
                Server.json(List.of(Map.of("id", Integer.valueOf(request.url().queryParameter("day")))));
        return space.ingest(Workspace.merged(job("""
  {'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-06-01', 'to': '-'}}], 'ms.work.unit.partition': 'daily',
   'ms.parameters': [{'name': 'day', 'type': 'watermark', 'value': 'low', 'pattern': 'dd'}]}"""), Workspace.json(properties)), LocalDate.of(2024, 6, day));
    }

    @Test
    void anIncompatibleSchemaIsRefusedByNameUntilTheMajorVersionIsBumped() {
        succeeded(space.select("1 AS a, 'x' AS b", "t:1.0:1:/one"));
        for (String asset : List.of("t:1.0:1:/one", "t:1.0:1:/two", "t:1.0:2:/one")) {
            assertHolds(
                    "\\\"a\\\" was int and is now string; \\\"b\\\" is missing",
                    assertStatus("refused", space.select("'1' AS a", asset)).get("errors"));
        }
        succeeded(space.select("1L AS a, 'x' AS b, true AS c", "t:1.0:1:/two"));
        succeeded(space.select("'1' AS a", "t:2.0:1:/one"));
        assertEquals(
                "struct<a:bigint,b:string,c:boolean>",
                Lake.of(space)
                        .dataset(DatasetPath.parse("t:1.0:1"))
                        .schema()
                        .map(SparkTypes::fromJson)
                        .orElseThrow()
                        .catalogString());
    }

    @Test
    void anExpiredDatasetTakesNothingNewAndNoRequestIsSent() {
        Cli cli = new Cli(space);
        cli.run(0, "catalog", "register", "case:1.0:1", "--team", "Ads");
        cli.run(0, "catalog", "expire", "case:1.0:1", "--at", "2024-06-01");
        assertHolds(
                "expired at 2024-06-01",
                assertStatus("refused", space.ingest(job("{}"))).get("errors"));
        assertStatus("refused", space.select("1 AS a", "case:1.0:1:/new"));
        assertEquals(0, server.asked.size());
        cli.run(0, "catalog", "expire", "case:1.0:1", "--never");
        cli.run(0, "catalog", "register", "case:1.0:2");
        assertEquals(
                List.of("Ads null", "Ads null"),
                cli.json("catalog", "list").get("datasets").items().stream()
                        .map(each -> each.get("team").text() + " " + each.get("expirationTime"))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"..:1.0:1", "a/../..:1.0:1", "a:..:1", "a:1.0:0", "_catalog:1.0:1"})
    void noNameReachesOutsideTheLake(String dataset) {
        new Cli(space).run(2, "catalog", "register", dataset);
        assertStatus("refused", space.select("1 AS a", dataset + ":/"));
        assertFalse(Files.exists(Path.of(space.lake)));
    }

    @Test
    void aNewMinorVersionStartsFromTheLastOnesRowsAndCoverageEvenIfItsFirstRunIsKilled() {
        succeeded(daily("{}", 3));
        space.onStatus = line -> {
            if (line.equals("Committing: moving the head")) {
                throw new IllegalStateException("killed");
            }
        };
        assertStatus("failed", daily("{'sw.asset': 'case:1.0:3:/'}", 4));
        space.onStatus = line -> {};
        Json result = succeeded(daily("{'sw.asset': 'case:1.0:3:/'}", 4));
        assertEquals(
                List.of("[\"case:1.0:3:/:0\"]", 3), List.of(result.get("assets").text(), server.asked.size()));
        assertEquals(List.of("1", "2", "3"), space.cellsOf("case:1.0:3:/", "id"));
        assertEquals(List.of("1", "2"), space.cells("id"));
        assertEquals(
                "[case:1.0:3:/:0]",
                space.asset().downstream(space.asset().require(0)).toString());
        succeeded(daily("{'sw.asset': 'case:1.0:4:/'}", 4));
        assertEquals(List.of("1", "2", "3"), space.cellsOf("case:1.0:4:/:0", "id"));
    }

    @Test
    void restoringTakesCoverageBackTooSoThatNoRowIsLostOrDoubled() {
        succeeded(daily("{}", 2));
        succeeded(daily("{}", 4));
        assertHolds(
                "Restored as case:1.0:1:/:2 (1 row)",
                new Cli(space).run(0, "catalog", "restore", Workspace.ASSET + ":0"));
        assertEquals(List.of("1"), space.cells("id"));
        succeeded(daily("{}", 5));
        assertEquals(List.of("1", "2", "3", "4"), space.cells("id"));
        assertEquals(List.of("1", "2", "3"), space.cellsOf(Workspace.ASSET + ":1", "id"));
    }

    @Test
    void theAssetsThatADatasetIngestsShareTheirColumns() {
        serve("[{'id': 1, 'n': 1}]");
        succeeded(space.ingest(job(KEYED)));
        serve("[{'id': 2, 'n': 'none', 'more': true}]");
        assertEquals(
                1,
                succeeded(space.ingest(job(KEYED).with("sw.asset", "case:1.0:1:/b")))
                        .get("rows")
                        .get("rescued")
                        .number(0));
        assertHolds(
                "n:bigint",
                space.asset()
                        .dataset()
                        .schema()
                        .map(SparkTypes::fromJson)
                        .orElseThrow()
                        .catalogString());
        assertHolds(
                "more:boolean",
                space.asset()
                        .dataset()
                        .schema()
                        .map(SparkTypes::fromJson)
                        .orElseThrow()
                        .catalogString());
    }

    @Test
    void anApplicationsLineageAndRedactedArgumentsAreRecordedAndARecomputeEndsItsStaleness() {
        succeeded(space.select("1 AS id", Workspace.ASSET));
        Json input = Workspace.json("{'apiKey': 'hush-hush-3', 'day': 1}");
        Json result = succeeded(Launcher.run(Total.class.getName(), space, input));
        assertEquals("[\"total:1.0:1:/:0\"]", result.get("assets").text());
        space.assertHidden("hush-hush-3", result);
        Cli cli = new Cli(space);
        Json first = cli.json("show", "total:1.0:1:/");
        assertEquals(Workspace.json("{'apiKey': '***', 'day': 1}"), first.get("arguments"));
        succeeded(space.select("1 AS id", Workspace.ASSET));
        assertEquals(
                "[\"case:1.0:1:/:0\"]",
                cli.json("show", "total:1.0:1:/").get("staleBecause").text());
        succeeded(Launcher.run(Total.class.getName(), space, input));
        Json second = cli.json("show", "total:1.0:1:/");
        assertEquals(
                List.of("false", first.get("dataTime").text()),
                List.of(second.get("stale").text(), second.get("dataTime").text()));
    }

    @Test
    void anIngestThatFindsNothingNewAfterItsParentChangedIsNoLongerStale() {
        succeeded(space.select("1 AS id", "parents:1.0:1:/"));
        serve("[]");
        Json job = job(
                "{'ms.secondary.input': [{'path': 'parents:1.0:1:/', 'fields': ['id'], 'category': 'activation'}]}");
        succeeded(space.ingest(job));
        succeeded(space.select("2 AS id", "parents:1.0:1:/"));
        Cli cli = new Cli(space);
        assertEquals(true, cli.json("show", Workspace.ASSET).get("stale").value());
        succeeded(space.ingest(job));
        assertEquals(false, cli.json("show", Workspace.ASSET).get("stale").value());
    }

    @Test
    void swTableNamesTheAssetInTheMetastoreAndLeavesAnotherTableAlone() {
        serve("[{'id': 1}]");
        space.lake += "'s";
        assertHolds(
                "has no metastore",
                succeeded(space.ingest(job("{'sw.table': 'default.named'}"))).get("warnings"));
        assertHolds(
                "is another table",
                succeeded(space.ingest(job("{'sw.table': 'named', 'sw.asset': 'b:1.0:1:/'}")))
                        .get("warnings"));
        assertEquals(1, Spark.session().table("named").count());
        Spark.session().sql("DROP TABLE named");
    }
}
