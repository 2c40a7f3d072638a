package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.saltworks.api.Json;
import dev.saltworks.schema.Values;
import dev.saltworks.testing.AnyJson;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class BodyDecoderProperties {
    @Provide
    Arbitrary<List<Map<String, Object>>> records() {
        return AnyJson.records().list().ofMinSize(1).ofMaxSize(5);
    }

    @Provide
    Arbitrary<List<List<String>>> tables() {
        return AnyJson.scalars()
                .map(Values::text)
                .filter(cell -> !cell.isEmpty())
                .list()
                .ofSize(3)
                .list()
                .ofMinSize(1)
                .ofMaxSize(5);
    }

    @Provide
    Arbitrary<Character> separators() {
        return Arbitraries.of(',', ';', '\t', '|');
    }

    @Property(seed = "7", tries = 300)
    void jsonComesBackExactlyInEveryWrapping(@ForAll("records") List<Map<String, Object>> records) throws IOException {
        String array = Json.of(records).toString();
        Json expected = Json.parse(array);
        String lines = expected.items().stream().map(Json::toString).collect(Collectors.joining("\r\n"));
        assertEquals(expected, Bodies.records(array, "application/json", "{}"));
        // One empty object by itself stands for an empty list.
        assertEquals(
                lines.equals("{}") ? Json.of(List.of()) : expected,
                Bodies.records(Bodies.gzip(lines.getBytes(UTF_8)), "", "{}"));
        assertEquals(
                expected,
                Bodies.records(
                        ("{\"r\": [0, {\"a.b\": " + array + "}], \"z\": 1}").getBytes(StandardCharsets.UTF_16),
                        "",
                        "{'ms.data.field': 'r.1.a.b'}"));
    }

    @Property(seed = "8", tries = 300)
    void jsonThatIsCutShortAnywhereIsMalformed(
            @ForAll("records") List<Map<String, Object>> records, @ForAll Random random) {
        byte[] whole = Json.of(Map.of("data", records)).toString().getBytes(UTF_8);
        byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
        assertThrows(
                MalformedBodyException.class,
                () -> Bodies.records(cut, "application/json", "{'ms.data.field': 'data'}"));
    }

    @Property(seed = "9", tries = 300)
    void csvCellsComeBackAsTheyWereWritten(
            @ForAll("tables") List<List<String>> rows, @ForAll("separators") char separator) throws IOException {
        StringWriter text = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder().fieldSeparator(separator).build(text)) {
            csv.writeRecord("x", "y", "z");
            rows.forEach(csv::writeRecord);
        }
        assertEquals(
                rows,
                Bodies.records(text.toString(), "text/csv", "{}").items().stream()
                        .map(record -> Stream.of("x", "y", "z")
                                .map(name -> record.get(name).text())
                                .toList())
                        .toList());
    }

    @Property(seed = "10", tries = 300)
    void stagedRecordsComeBackExactly(@ForAll("records") List<Map<String, Object>> records) throws IOException {
        okio.Buffer buffer = new okio.Buffer();
        RecordCodec.Output out = new RecordCodec.Output(buffer);
        Map<String, Object> typed =
                Map.of("at", Instant.parse("1969-12-31T23:59:59.000000001Z"), "day", LocalDate.of(1, 1, 1));
        for (Map<String, Object> record : records) {
            out.write(record);
            out.write(typed);
        }
        RecordCodec.Input in = new RecordCodec.Input(buffer.inputStream());
        for (Map<String, Object> record : records) {
            assertEquals(record, in.record());
            assertEquals(typed, in.record());
        }
    }
}
