package dev.saltworks.cases;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

@Tag("spark")
class FaultCasesTest {
    @TestFactory
    Stream<DynamicTest> noFaultLeavesAWrongTable(@TempDir Path folder) throws IOException {
        return IngestCasesTest.ingest("faults.json", folder, "local");
    }

    @TestFactory
    Stream<DynamicTest> noFaultLeavesAWrongTableOnSpark(@TempDir Path folder) throws IOException {
        return IngestCasesTest.ingest("faults.json", folder, "spark");
    }
}
