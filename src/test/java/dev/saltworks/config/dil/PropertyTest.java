package dev.saltworks.config.dil;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the JSON Schema and the docs to the one list of properties. */
class PropertyTest {
    private static Set<String> documented(String page, String row) throws IOException {
        return Pattern.compile("(?m)^\\| (`[^|]+`) \\| " + row)
                .matcher(Files.readString(Path.of("docs", page)))
                .results()
                .flatMap(match -> Stream.of(match.group(1).replace("`", "").split(", ", -1)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Set<String> names(boolean ours) {
        return Stream.of(Property.values())
                .filter(key -> key.property.startsWith("sw.") == ours)
                .map(key -> key.property)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Test
    void theJsonSchemaDescribesEachPropertyInItsForm() throws IOException {
        Map<String, Json> described = Json.parse(Files.readString(Path.of("apps/ingest/job.schema.json")))
                .get("properties")
                .members();
        described.keySet().removeAll(Property.IGNORED);
        assertEquals(
                Stream.of(Property.values()).map(key -> key.property).collect(Collectors.toSet()), described.keySet());
        for (Property key : Property.values()) {
            String types = switch (key.form) {
                case TEXT -> "'string'";
                case NUMBER -> "['number', 'string']";
                case FLAG -> "['boolean', 'string']";
                case NAMES, ARRAY -> "['array', 'string']";
                case OBJECT, TEXT_OR_OBJECT -> "['object', 'string']";
            };
            assertEquals(Workspace.json(types), described.get(key.property).get("type"), key.property);
            assertTrue(described.get(key.property).has("description"), key.property);
        }
    }

    @Test
    void theDocsSayOfEachDilPropertyWhatTheCodeDoes() throws IOException {
        assertEquals(names(/* ours= */ false), documented("dil.md", "(same|different) "));
        assertEquals(new TreeSet<>(Property.IGNORED), documented("dil.md", "ignored "));
        assertEquals(Property.NOT_BUILT.keySet(), documented("dil.md", "not built "));
    }

    @Test
    void theDocsListEachOfOurOwnProperties() throws IOException {
        Set<String> listed = documented("jobs.md", "");
        listed.removeIf(name -> !name.startsWith("sw."));
        assertEquals(names(/* ours= */ true), listed);
    }
}
