package dev.saltworks.testing;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.lake.Lake;
import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.schema.Type;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs source files, named case, against a loopback server. */
public final class Sources implements AutoCloseable {
    public final Server server = new Server();
    public final Workspace space;

    public Sources(Path folder) {
        this.space = new Workspace(folder);
    }

    public static String asset(String stream) {
        return "case_" + stream + ":1.0:1:/";
    }

    public static Map<String, String> types(Workspace space, String stream) {
        return DeltaSchema.columns(Lake.of(space)
                        .asset(AssetPath.parse(asset(stream)))
                        .require(null)
                        .schema())
                .fields()
                .stream()
                .collect(
                        Collectors.toMap(Type.Field::name, field -> field.type().toString()));
    }

    /** The file gets its source's name and, unless it has one, the server's address, on its first two lines. */
    public Json input(String yaml) {
        String url = yaml.matches("(?ms).*^url:.*") ? "\n" : "url: " + server.base() + "\n";
        return Json.object()
                .with("job", space.write("case.yaml", "source: case\n" + url + yaml.replace("${base}", server.base())))
                .with("now", Workspace.NOW);
    }

    public Json run(String yaml) {
        return run(yaml, "{}");
    }

    /** With more members of the application's input. */
    public Json run(String yaml, String more) {
        server.asked.clear();
        return space.run(input(yaml).withAll(Workspace.json(more)));
    }

    /** By path, the JSON that the server answers; any other path gives a 404. */
    public void serve(String byPath) {
        Json bodies = Workspace.json(byPath.replace("${base}", server.base()));
        server.answer =
                asked -> bodies.has(asked.path()) ? Server.json(bodies.get(asked.path())) : Server.reply(404, Map.of());
    }

    public List<String> cells(String stream, String... columns) {
        return space.cellsOf(asset(stream), columns);
    }

    /** The paths and queries of the last run's requests, sorted. */
    public List<String> asked() {
        return server.asked.stream()
                .map(asked -> asked.path()
                        + (asked.url().query() == null ? "" : "?" + asked.url().query()))
                .sorted()
                .toList();
    }

    /** Checks the status, and that the errors hold each text. */
    public static Json assertErrors(String status, Json result, String... texts) {
        Workspace.assertStatus(status, result);
        String errors = result.get("errors").items().stream().map(Json::text).collect(Collectors.joining("\n"));
        Stream.of(texts).forEach(text -> Workspace.assertHolds(text, errors));
        assertFalse(errors.matches("(?s).*\\b(ms|sw|extract)\\.[a-z].*"), errors);
        return result;
    }

    @Override
    public void close() {
        server.close();
    }
}
