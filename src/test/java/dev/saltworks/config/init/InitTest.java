package dev.saltworks.config.init;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.testing.CommandScenario;
import dev.saltworks.testing.Server;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("spark")
class InitTest extends CommandScenario {
    private static List<Json> rows(int from) {
        return IntStream.range(Math.max(0, from), Math.min(7, from + 3))
                .mapToObj(i -> json("{'id': " + (i + 10) + ", 'updated_at': '2024-06-0" + (i + 1) + "T00:00:00Z'}"))
                .toList();
    }

    static Stream<Arguments> servers() {
        Map<String, Function<Server.Asked, MockResponse>> servers = new LinkedHashMap<>();
        servers.put(
                "paging: link",
                asked -> Server.json(
                        rows(asked.number("p", 0)),
                        "Link",
                        asked.number("p", 0) < 6 ? "<?p=" + (asked.number("p", 0) + 3) + ">; rel=\"next\"" : ""));
        servers.put(
                "{next: links.next, rebase: true}",
                asked -> Server.json(Map.of(
                        "data",
                        rows(asked.number("p", 0)),
                        "links",
                        asked.number("p", 0) < 6
                                ? Map.of("next", "http://127.0.0.1:1/v1/orders?p=" + (asked.number("p", 0) + 3))
                                : Map.of())));
        servers.put(
                "{cursor: nextPageToken, param: pageToken}",
                asked -> Server.json(Map.of(
                        "items",
                        rows(asked.number("pageToken", 0)),
                        "nextPageToken",
                        asked.number("pageToken", 0) < 6 ? "" + (asked.number("pageToken", 0) + 3) : "")));
        servers.put(
                "{cursor: data.-1.id, param: starting_after, while: has_more}",
                asked -> Server.json(Map.of(
                        "data",
                        rows(asked.number("starting_after", 9) - 9),
                        "has_more",
                        asked.number("starting_after", 9) < 15)));
        servers.put("{page: page}", asked -> Server.json(rows(3 * asked.number("page", 1) - 3)));
        servers.put("{page: page, first: 0}", asked -> Server.json(rows(3 * asked.number("page", 0))));
        servers.put(
                "{offset: skip, total: total}",
                asked -> Server.json(Map.of("results", rows(asked.number("skip", 0)), "total", 7)));
        servers.put("{offset: start, first: 1}", asked -> Server.json(rows(asked.number("start", 1) - 1)));
        return servers.entrySet().stream().map(server -> Arguments.of(server.getKey(), server.getValue()));
    }

    @ParameterizedTest
    @MethodSource("servers")
    void thePagingIsProvedAndTheFileLoadsEveryRow(String paging, Function<Server.Asked, MockResponse> server) {
        sources.server.answer = server;
        String text = generate("init", sources.server.base() + "/v1/orders?state=all");
        assertHolds(paging, text);
        assertHolds("\n    key: id\n", text);
        assertHolds("# bookmark: {max: updated_at", text);
        assertTrue(
                sources.server.asked.stream().allMatch(asked -> asked.method().equals("GET")));
        cli.run(0, "ingest", output());
        assertEquals(7, sources.cells("orders", "id").size());
    }

    @Test
    void theKeyOfRowsThatAreArraysIsGuessedFromTheColumnsThatWillBeStored() {
        // Of two columns with one name, the first keeps it. Only the second differs in each row.
        sources.server.answer = asked ->
                Server.json(json("{'columns': ['id', 'id', 'key'], 'rows': [[7, 1, 'a'], [7, 2, 'b'], [7, 3, 'c']]}"));
        String text = generate("init", sources.server.base() + "/v1/orders");
        assertFalse(text.contains("\n    key: id\n"), text);
        cli.run(0, "ingest", output());
        assertEquals(3, sources.cells("orders", "id_2").size());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
paging: link | p=3
{next: links.next, rebase: true} | p=3
{page: page} | page=2
{page: page, first: 0} | page=1
{page: page, first: 0} | page=2
{offset: skip, total: total} | skip=3
""")
    @SuppressWarnings("unchecked")
    void theAddressOfALaterPageStillLoadsEveryRow(String paging, String position) {
        sources.server.answer = (Function<Server.Asked, MockResponse>) servers()
                .map(Arguments::get)
                .filter(server -> server[0].equals(paging))
                .findFirst()
                .orElseThrow()[1];
        assertHolds(paging, generate("init", sources.server.base() + "/v1/orders?" + position));
        cli.run(0, "ingest", output());
        assertEquals(7, sources.cells("orders", "id").size());
    }

    @Test
    void whatIsOnlySuspectedIsAComment() {
        sources.serve("{'/lines.json': {'rows': [{'order_id': 1}, {'order_id': 2}], 'total': 9}}");
        String text = generate("init", sources.server.base() + "/lines.json");
        assertHolds("# paging: {offset: offset, total: total}", text);
        assertHolds("# key: order_id", text);
        assertHolds("no usual parameter brought one", cli.err);
        cli.run(0, "ingest", output());
        assertEquals(List.of("1", "2"), sources.cells("lines", "order_id"));
    }

    @Test
    void credentialsGoToTheGivenOriginAloneAndStayOutOfTheFile() {
        try (Server other = new Server()) {
            sources.server.answer = asked -> asked.path().equals("/moved")
                    ? Server.reply(302, Map.of(), "Location", other.base() + "/a")
                    : "secret-12345".equals(asked.headers().get("X-Key"))
                            ? Server.json(rows(0), "Link", "<" + other.base() + "/a?p=2>; rel=next")
                            : Server.reply(401, Map.of());
            SourceInit init = new SourceInit(
                    "case", Login.key("header", "X-Key=KEY", name -> Optional.of("secret-12345")), Set.of(), null);
            String text = init.ofAddress(sources.server.base() + "/a").draft().toYaml();
            assertHolds("auth: {key: {header: X-Key, value: \"${env:KEY}\"}}", text);
            assertLacks("secret-12345", text);
            assertHolds(
                    other.base(),
                    assertThrows(FailedException.class, () -> init.ofAddress(sources.server.base() + "/moved"))
                            .getMessage());
            assertEquals(List.of(), other.asked);
        }
        assertHolds("--bearer", refusal(1, "init", sources.server.base() + "/a"));
        assertLacks("abc123xyz", refusal(2, "init", sources.server.base() + "/a", "--bearer", "abc123xyz"));
        assertHolds("holds a secret", refusal(2, "init", sources.server.base() + "/a?api_key=abc123xyz"));
    }

    private Path openApi() {
        return sources.space.write("api.yaml", """
  openapi: 3.0.3
  servers: [{url: "BASE/{version}", variables: {version: {default: v2}}}]
  components:
    securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
    parameters: {after: {name: after, in: query, schema: {type: string}}}
    schemas:
      Shop: {allOf: [{properties: {id: {type: integer}}}, {properties: {slug: {type: string}}}]}
      Order: {properties: {id: {type: integer}, shop: {$ref: "#/components/schemas/Shop"}}}
  paths:
    /shops:
      get:
        summary: List the shops
        parameters: [{$ref: "#/components/parameters/after"}, {name: limit, in: query, schema: {maximum: 200}}]
        responses:
          200: {content: {application/json: {schema: {properties: {data: {type: array, items: {$ref: "#/components/schemas/Shop"}}, next_cursor: {type: string}}}}}}
    /shops/{slug}:
      get: {responses: {200: {content: {application/json: {schema: {$ref: "#/components/schemas/Shop"}}}}}}
    /shops/{slug}/orders:
      get:
        parameters: [{name: page, in: query, schema: {type: integer, default: 0}}]
        responses: {200: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}}}
    /regions/{region}/taxes:
      get: {responses: {200: {content: {application/json: {schema: {type: array, items: {type: object}}}}}}}
  """.replace("BASE", sources.server.base()));
    }

    @Test
    void anOpenApiDocumentGivesEachListWithItsParentsPagingAndCredentials() {
        String text = generate("init", openApi());
        assertEquals(List.of(), sources.server.asked);
        assertHolds("# taxes: {path: \"/regions/{region}/taxes\"}", text);
        sources.server.answer = asked -> Server.json(
                !"key-12345".equals(asked.headers().get("X-Key"))
                        ? Map.of()
                        : asked.path().equals("/v2/shops")
                                ? json(
                                        asked.query("after") == null
                                                ? "{'data': [{'id': 1, 'slug': 'a'}], 'next_cursor': 'c'}"
                                                : "{'data': [{'id': 2, 'slug': 'b'}]}")
                                : json(asked.number("page", 9) == 0 ? "[{'id': 5}]" : "[]"));
        sources.space.environment.put("CASE_API_KEY", "key-12345");
        succeeded(sources.space.run(Json.object().with("job", output())));
        assertEquals(List.of("1:5", "2:5"), sources.cells("orders", "_shops_id", "id"));
        assertHolds("/v2/shops?limit=200", sources.asked());
    }

    @Test
    void aChosenStreamBringsItsParentsOrGetsVars() {
        assertHolds("Did you mean \"orders\"", refusal(2, "init", openApi(), "--stream=order"));
        assertHolds("regions/{{ vars.region }}/taxes", generate("init", openApi(), "--stream=orders,taxes"));
        assertEquals(
                Set.of("shops", "orders", "taxes"),
                cli.json("plan", output()).get("streams").members().keySet());
    }

    @Test
    void aDatabaseGivesItsTablesKeysAndBookmarks() throws SQLException {
        String url = "jdbc:sqlite:" + folder.resolve("shop.db");
        try (Connection connection = DriverManager.getConnection(url);
                java.sql.Statement sql = connection.createStatement()) {
            sql.executeUpdate("""
  CREATE TABLE orders (id INTEGER PRIMARY KEY, updated_at TEXT); INSERT INTO orders VALUES (1, '2024-06-01 08:00:00');
  CREATE TABLE "order lines" (a INTEGER, b INTEGER, PRIMARY KEY (a, b)); CREATE TABLE log (modified TEXT); INSERT INTO log VALUES ('x');
  """);
        }
        String text = generate("init", url);
        assertHolds("  orders:\n    bookmark: {max: updated_at}\n    key: id\n", text);
        assertHolds("key: [a, b]", text);
        assertEquals(3, cli.json("ingest", output()).get("streams").members().size());
        assertEquals(List.of("x"), sources.cells("log", "modified"));
    }

    @ParameterizedTest
    @CsvSource({
        "postgres://me:s3cretpw@127.0.0.1:1/db, Write jdbc:postgresql://127.0.0.1:1/db",
        "127.0.0.1:1/movies, starts with http://"
    })
    void anAddressInAnotherFormIsNamedAsSuchWithoutItsPassword(String target, String remedy) {
        String said = cli.run(2, "init", target, "--name=a", "--output=" + folder.resolve("a.yaml"));
        assertHolds(remedy, said);
        assertFalse(said.contains("s3cretpw"), said);
    }
}
