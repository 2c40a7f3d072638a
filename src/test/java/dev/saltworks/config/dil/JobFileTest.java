package dev.saltworks.config.dil;

import static dev.saltworks.testing.Workspace.assertHolds;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.testing.Jobs;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFileTest {
    private static final String CLEAN = "{\"ms.source.uri\": \"https://x.example/é\", \"sw.retries\": \"2\"}";

    private static Map<String, Json> read(String name, String text) {
        return JobFile.read(name, text.getBytes(UTF_8));
    }

    @Test
    void looseJsonGivesTheSamePropertiesAsStrictJson() {
        Map<String, Json> clean = read("job.json", CLEAN);
        assertEquals(clean, read("job.json", "\uFEFF" + CLEAN.replace(", ", ",\r\n")));
        assertEquals(clean, read("job.json", "// a job\n" + CLEAN.replace("}", ", /* last */ }")));
        assertEquals(clean, read("job.txt", CLEAN.replace('"', '\'')));
        assertEquals(clean, JobFile.read("job.json", CLEAN.getBytes(StandardCharsets.UTF_16)));
        assertEquals(clean, JobFile.read("job.json", CLEAN.getBytes(ISO_8859_1)));
        assertEquals(
                clean, read("job.pull", "\uFEFF# a job\r\nms.source.uri = https://x.example/é  \r\n\r\nsw.retries: 2"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            job.json | {"a": 1, "a": 2} | "a" stands twice
            job.json | {"a": 1~"b": 2} | line 2
            job.json | {“a”: 1} | curly quotes
            job.json | [1] | not a JSON object
            job.json | ` ` | is empty
            job.pull | a=1~a=2 | line 2: a is set a second time
            job.pull | a=1~just words | line 2: this is not NAME=VALUE
            job.pull | ms.data.field=data # the list | a comment after a value
            job.pull | ms.data.field="data" | quotes around a value
            """)
    void anAmbiguousFileIsRefusedWithTheCause(String name, String text, String expected) {
        assertHolds(
                expected,
                assertThrows(RefusedException.class, () -> read(name, text.replace('~', '\n')))
                        .faults());
    }

    @Test
    void aPullFilesJsonMayRunOverLinesAndKeepsItsBackslashes() {
        StreamSpec job = Jobs.of(Json.of(read("job.pull", """
                ms.derived.fields=[{"name": "n",
                   "formula": {"type": "regexp", "source": "url", "format": "/(\\d+)/\\"x"}}]
                ms.data.field=res\\
                   ults
                """)));
        assertEquals("/(\\d+)/\"x", job.columns().derived().get(0).regex().pattern());
        assertEquals("results", job.decoding().dataField().text());
    }

    @Test
    void aCompositePartitionWithAColonForACommaIsReadAsMeant() {
        StreamSpec job = Jobs.of(Json.of(read("job.pull", """
                ms.watermark=[{"name": "system","type": "datetime", "range": {"from": "2023-10-01", "to": "P0D"}}]
                ms.work.unit.partition={"monthly": ["2023-10-01", "2024-01-01"], "daily": ["2024-01-01": "-"]}
                """)));
        assertEquals(
                3 + 4,
                Jobs.plan(job, JobState.NEW, "2024-01-05T12:00:00Z").units().size());
    }
}
