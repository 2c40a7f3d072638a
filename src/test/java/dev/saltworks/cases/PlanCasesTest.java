package dev.saltworks.cases;

import static dev.saltworks.testing.Workspace.assertExplains;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.run.Planning;
import dev.saltworks.state.WorkUnit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

@Tag("spark")
class PlanCasesTest {
    @TestFactory
    Stream<DynamicTest> eachCasePlansAsWritten(@TempDir Path folder) throws IOException {
        return Cases.each("plans.json", folder, (theCase, space, server) -> {
            for (Json step : theCase.get("before").items()) {
                succeeded(space.ingest(Cases.job(theCase, step, server), step.get("now")));
            }
            Supplier<Planning> planning = () -> {
                Planning planned =
                        Planning.of(space, space.request(Cases.job(theCase, theCase, server), theCase.get("now")));
                planned.plan();
                return planned;
            };
            if (theCase.has("refusalNames")) {
                assertExplains(
                        theCase.get("refusalNames").text(),
                        assertThrows(RefusedException.class, planning::get).faults());
                return;
            }
            Planning planned = planning.get();
            assertEquals(
                    theCase.get("units"),
                    Json.of(planned.plan().units().stream()
                            .map(WorkUnit::toJson)
                            .toList()));
            assertEquals(theCase.get("deferred").number(0), planned.plan().deferred());
            if (theCase.has("warns")) {
                assertExplains("ms.work.unit.partition", planned.warnings());
            }
        });
    }
}
