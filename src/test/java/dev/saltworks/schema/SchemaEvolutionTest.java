package dev.saltworks.schema;

import static dev.saltworks.testing.Workspace.assertExplains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchemaEvolutionTest {
    private static Optional<String> warning(int members) {
        ObservedTypes shape = new ObservedTypes();
        IntStream.range(0, members)
                .forEach(id -> shape.add(Map.of("lines", List.of(Map.of("byId", Map.of("k" + id, 1L))))));
        return SchemaEvolution.of(Type.Struct.EMPTY, shape, DeclaredSchema.NOTHING, ObservedTypes::new)
                .tooWide();
    }

    @Test
    void anObjectWithHundredsOfMembersIsNamedForKeepingAsJson() {
        assertEquals(Optional.empty(), warning(150));
        assertExplains("sw.json.fields=lines.byId.", warning(300));
    }
}
