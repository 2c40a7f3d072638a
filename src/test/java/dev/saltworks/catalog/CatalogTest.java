package dev.saltworks.catalog;

import static dev.saltworks.testing.Workspace.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.testing.Cli;
import dev.saltworks.testing.Postgres;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One lake goes through an ingest, SQL, a join and a backfill of the source. Each test checks both databases. */
@Tag("spark")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CatalogTest {
    private static final String CALLS = "calls:1.0:1:/";
    private static final String TOTALS = "totals:1.0:1:/2024/\"EU\" <b>";
    private static final String JOINED = "joined:1.0:1:/";

    private Workspace space;
    private Cli cli;
    private final Map<String, String> followed = new HashMap<>();
    private Json beforeBackfill;

    @BeforeAll
    void tellTheStory(@TempDir Path folder) {
        space = new Workspace(folder);
        cli = new Cli(space);
        Stream.of("sqlite", "postgresql").forEach(kind -> followed.put(kind, fresh(kind)));
        try (Server server = new Server()) {
            server.answer = request -> Server.json(Workspace.json(
                    "[{'id': 1, 'who': 'a', 'n': 1}, {'id': 2, 'who': 'a', 'n': 2}, {'id': 3, 'who': 'b', 'n': 4}]"));
            Path job = space.write(
                    "calls.json",
                    Json.object()
                            .with("ms.source.uri", server.base() + "/?token=hush-hush-1")
                            .with("extract.primary.key.fields", "id")
                            .toString());
            cli.run(
                    0,
                    "catalog",
                    "register",
                    "calls:1.0:1",
                    "--author",
                    "owner@example.com",
                    "--team",
                    "Support",
                    "--description",
                    "100% of Phone calls");
            cli.run(0, "ingest", job);
            cli.run(
                    0,
                    "run",
                    "sql",
                    Workspace.json("{'steps': [{'imports': [{'alias': 'calls', 'asset': '" + CALLS
                            + "'}], 'sql': 'SELECT who, sum(n) AS total FROM calls GROUP BY who', 'output': {'asset': '"
                            + TOTALS + "', 'dataTime': '2024-06-01'}}]}"));
            cli.run(
                    0,
                    "run",
                    "skew-join",
                    Json.of(Map.of(
                            "left", CALLS, "right", TOTALS, "on", List.of("who"), "output", Map.of("asset", JOINED))));
            followed.values().forEach(url -> beforeBackfill = cli.json("catalog", "lineage", JOINED, "--catalog", url));
            server.answer = request -> Server.json(Workspace.json("[{'id': 3, 'who': 'b', 'n': 40}]"));
            cli.run(0, "backfill", job, "--from", "2024-06-01", "--to", "2024-06-02");
        }
    }

    private String fresh(String kind) {
        return kind.equals("sqlite")
                ? "jdbc:sqlite:" + space.folder.resolve("a b?" + UUID.randomUUID() + ".db")
                : Postgres.newDatabase();
    }

    private Json ask(String url, String... words) {
        return cli.json(Stream.of(Stream.of("catalog"), Stream.of(words), Stream.of("--catalog", url))
                .flatMap(Function.identity())
                .toArray());
    }

    private static List<String> column(Json list, String name) {
        return list.items().stream().map(each -> each.get(name).text()).toList();
    }

    @Test
    void everyRevisionKeepsItsRowsAndItsOrigin() {
        assertEquals(List.of("1:1", "2:2", "3:4"), space.cellsOf(CALLS + ":0", "id", "n"));
        assertEquals(List.of("1:1", "2:2", "3:40"), space.cellsOf(CALLS + ":1", "id", "n"));
        assertEquals(List.of("a:3", "b:4"), space.cellsOf(TOTALS + ":0", "who", "total"));
        assertEquals(List.of("1:3", "2:3", "3:4"), space.cellsOf(JOINED + ":0", "id", "total"));
        Json totals = cli.json("show", TOTALS);
        assertEquals(
                List.of(
                        "Spark-SQL",
                        "2024-06-01T00:00:00Z",
                        "true",
                        Json.of(List.of(CALLS + ":0")).text(),
                        Json.of(List.of(JOINED + ":0")).text()),
                Stream.of("producerType", "dataTime", "stale", "upstream", "downstream")
                        .map(name -> totals.get(name).text())
                        .toList());
        assertHolds("GROUP BY who", cli.run(0, "show", TOTALS));
        Json joined = cli.json("show", JOINED);
        assertEquals(
                List.of("skew-join", CALLS),
                List.of(
                        joined.get("application").text(),
                        joined.get("arguments").get("left").text()));
        space.assertHidden("hush-hush-1", Json.NULL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void aRepublishedSourceMakesEverythingDownstreamStale(String kind) {
        assertEquals(List.of("active", "active", "active"), column(beforeBackfill.get("nodes"), "state"));
        String url = followed.get(kind);
        assertEquals(
                List.of("stale", "superseded", "stale"),
                column(ask(url, "lineage", JOINED).get("nodes"), "state"));
        assertEquals(List.of("true", "false"), column(ask(url, "history", CALLS).get("revisions"), "active"));
        assertEquals(List.of("0", "1", "1"), column(ask(url, "list").get("datasets"), "staleCount"));
        assertEquals("""
  calls:1.0:1:/:0 (superseded)
  Upstream: none
  Downstream
  ├─ joined:1.0:1:/:0 (stale)
  └─ totals:1.0:1:/2024/"EU" <b>:0 (stale)
     └─ joined:1.0:1:/:0 (stale)
  """, cli.run(0, "catalog", "lineage", CALLS + ":0", "--catalog", url));
        assertHolds(
                "n2[\"totals:1.0:1:/2024/#34;EU#34; #60;b#62;:0 (stale)\"]",
                cli.run(0, "catalog", "lineage", JOINED, "--format", "mermaid", "--catalog", url));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void searchLooksAtOwnersDescriptionsColumnsAndPathsAndTakesWordsAsText(String kind) {
        String url = followed.get(kind);
        assertEquals(
                List.of("calls:1.0:1"),
                column(ask(url, "search", "phone", "SUPPORT", "%").get("datasets"), "path"));
        assertEquals(
                List.of("joined:1.0:1", "totals:1.0:1"),
                column(ask(url, "search", "total").get("datasets"), "path"));
        assertEquals(List.of(TOTALS), column(ask(url, "search", "\"eu").get("assets"), "path"));
        assertEquals(
                List.of(), ask(url, "search", "' OR 1=1 --").get("datasets").items());
        assertHolds("owner@example.com", cli.run(0, "catalog", "list", "calls:1.0:1", "--catalog", url));
        assertHolds("There is no asset", cli.run(1, "catalog", "history", "calls:1.0:1:/other", "--catalog", url));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void aFullSyncGivesTheSameCatalogAsIncrementalSyncs(String kind) {
        String rebuilt = fresh(kind);
        assertEquals(
                List.of(), ask(rebuilt, "list", "--no-sync").get("datasets").items());
        assertEquals(3, ask(rebuilt, "sync").get("assets").number(0));
        for (String[] question : List.of(
                new String[] {"list"},
                new String[] {"list", "totals:1.0:1"},
                new String[] {"history", CALLS},
                new String[] {"lineage", TOTALS})) {
            assertEquals(ask(followed.get("sqlite"), question), ask(rebuilt, question));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void severalProcessesMayMakeAndFillOneDatabaseAtOnce(String kind) {
        String url = fresh(kind);
        List<CompletableFuture<List<String>>> syncs = IntStream.range(0, 3)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> new Catalog(Database.open(url)).sync(space, true), work -> new Thread(work).start()))
                .toList();
        syncs.forEach(sync -> assertEquals(List.of(), sync.join()));
        assertEquals(
                2,
                new Catalog(Database.open(url))
                        .history(AssetPath.parse(CALLS), Slice.ALL)
                        .size());
    }

    @Test
    void aNewerDatabaseIsRefusedAndAPasswordIsNeverShown() throws SQLException {
        String url = Postgres.newDatabase() + "&password=hush-hush-2";
        ask(url, "sync");
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            assertEquals(
                    1,
                    statement.executeUpdate("UPDATE flyway_schema_history SET version = '99' WHERE version = '"
                            + Database.FORMAT + "'"));
        }
        String said = cli.run(2, "catalog", "list", "--catalog", url)
                + cli.run(1, "catalog", "list", "--catalog", url.replace("/test", "/absent"));
        assertHolds("has format version 99", said);
        assertHolds("does not exist", said);
        assertFalse(said.contains("hush-hush-2"), said);
    }
}
