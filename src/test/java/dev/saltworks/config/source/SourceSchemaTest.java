package dev.saltworks.config.source;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Test;

class SourceSchemaTest {
    private static final Path PAGE = Path.of("docs/source-keys.md");

    private static final String HEAD = """
            # The keys of a source file

            [Source files](source-files.md) explains them. This page is made from [`source.schema.json`](../apps/ingest/source.schema.json),
            against which files are checked too. For an editor to complete the keys, start a file with
            `# yaml-language-server: $schema=PATH/source.schema.json`.

            """;

    /** A key's members follow it. Those that it shares with a stream are listed only there. */
    private static void list(Json object, String prefix, Map<String, Json> keys) {
        SourceSchema.resolved(object).get("properties").members().forEach((name, given) -> {
            Json key = SourceSchema.resolved(given);
            if (prefix.isEmpty() || !given.has("$ref")) {
                keys.put(prefix + name, key);
                if (!name.equals("defaults")) {
                    list(key.has("items") ? key.get("items") : key, prefix + name + ".", keys);
                }
            }
        });
    }

    private static Map<String, Json> keys(Json object) {
        Map<String, Json> keys = new LinkedHashMap<>();
        list(object, "", keys);
        return keys;
    }

    private static String table(String title, Json object) {
        return keys(object).entrySet().stream()
                .map(key -> {
                    Json schema = key.getValue();
                    String shared = schema.get("properties").members().entrySet().stream()
                            .filter(member -> member.getValue().has("$ref")
                                    && !key.getKey().equals("defaults"))
                            .map(member -> "`" + member.getKey() + "`")
                            .collect(Collectors.joining(", "));
                    String example = schema.has("properties")
                            ? ""
                            : "`"
                                    + schema.get("examples")
                                            .items()
                                            .get(0)
                                            .toString()
                                            .replace("|", "\\|") + "`";
                    return "| `" + key.getKey() + "` | "
                            + schema.get("description").text()
                            + (shared.isEmpty() ? "" : " It takes a stream's " + shared + ".") + " | " + example
                            + " |\n";
                })
                .collect(
                        Collectors.joining("", "## " + title + "\n\n| Key | Meaning | Example |\n|---|---|---|\n", ""));
    }

    @Test
    void theReferencePageIsWhatTheSchemaSays() throws IOException {
        String page = HEAD + table("The top level", SourceSchema.SCHEMA) + "\n"
                + table("A stream", SourceSchema.SCHEMA.get("$defs").get("stream"));
        Files.writeString(Path.of("target", PAGE.getFileName().toString()), page);
        assertEquals(page, Files.readString(PAGE), "copy target/source-keys.md to docs/");
    }

    @Test
    void everyKeyHasAnExampleOfTheRightShapeAndIsReadBySomeCode() throws IOException {
        String code;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/saltworks/config"))) {
            code = files.filter(file ->
                            Files.isRegularFile(file) && !file.toString().contains("/dil/"))
                    .map(file -> Failable.get(() -> Files.readString(file)))
                    .collect(Collectors.joining());
        }
        for (Json object :
                List.of(SourceSchema.SCHEMA, SourceSchema.SCHEMA.get("$defs").get("stream"))) {
            keys(object).forEach((path, key) -> {
                String name = path.substring(path.lastIndexOf('.') + 1);
                assertTrue(
                        code.contains("\"" + name + "\"")
                                || code.contains("CSV_" + name.toUpperCase(Locale.ROOT))
                                || name.matches("\\$schema|description"),
                        path);
                if (!path.contains(".")) {
                    Json example =
                            Json.object().with(path, key.get("examples").items().get(0));
                    ConfigValue file = ConfigValue.of(
                            object.equals(SourceSchema.SCHEMA)
                                    ? example
                                    : Json.object().with("defaults", example));
                    SourceSchema.check(file, ConfigValue::value);
                    assertEquals(List.of(), file.findings().faults(), path);
                }
            });
        }
    }
}
