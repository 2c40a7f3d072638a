package dev.saltworks.format;

import static dev.saltworks.testing.Workspace.assertExplains;
import static dev.saltworks.testing.Workspace.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.FieldPath;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyDecoderTest {
    private static final Json CITIES =
            json("[{'id': 1, 'zip': '00501', 'city': 'Zürich'}, {'id': 2, 'zip': null, 'city': 'a \"b\"'}]");

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            id,zip,city~1,00501,Zürich~2,,"a ""b\"""~ @ {}
            \uFEFFid;zip;city^~1;00501;Zürich^~^~;;^~2;;"a ""b\""" @ {}
            Cities, as of June~~id|zip|city~1|00501|Zürich~2||"a ""b\"""~ @ {}
            Cities,,~,,~ id , zip , city ~1,00501,Zürich,~2,,"a ""b\""",~ @ {}
            sep=;~id;zip;city~1;00501;Zürich~2;;"a ""b\"""~ @ {}
            a,b~id,zip,city~-,-,-~1,00501,Zürich~2,,"a \\"b\\""~ @ {'ms.csv': {'columnHeaderIndex': 1, 'linesToSkip': 3, 'escapeCharacter': 'u005C'}}
            1,x,00501,Zürich~2,x,,"a ""b\"""~ @ {'ms.csv': {'columnHeaderIndex': -1, 'columnProjection': '0,2-3'}, 'ms.output.schema': [{'columnName': 'id', 'dataType': 'long'}, {'columnName': 'zip', 'dataType': 'string'}, {'columnName': 'city', 'dataType': 'string'}]}
            """)
    void csvVariantsGiveTheSameRecordsAsTheCleanFile(String text, String properties) throws IOException {
        assertEquals(CITIES, Bodies.records(text.replace('~', '\n').replace('^', '\r'), "text/csv", properties));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            a,b~1,2,3~4,5~ @ text/csv @ line 2 has 3 cells
            a,b~1,"never closed~ @ text/csv @ not valid CSV
            a,b~1,2~3 @ text/csv @ stops short
            <!DOCTYPE html><p>Back soon @ text/csv @ HTML
            {"error": "quota"} @ text/csv @ JSON where CSV was expected
            Sorry, try later @ text/plain @ plain text
            {"a": 1} trailing @ application/json @ not a JSON object or array
            {"a": Nope} @ application/json @ not whole, valid JSON
            """)
    void aBodyThatWouldBeMisreadIsRejected(String text, String contentType, String expected) {
        assertExplains(
                expected,
                assertThrows(Exception.class, () -> Bodies.records(text.replace('~', '\n'), contentType, "{}"))
                        .getMessage());
    }

    @Test
    void theCharacterSetComesFromTheJobOrTheSenderAndIsNeverGuessed() throws IOException {
        byte[] latin = "id,city\n1,Zürich\n".getBytes(ISO_8859_1);
        Json expected = json("[{'id': 1, 'city': 'Zürich'}]");
        assertEquals(expected, Bodies.records(latin, "text/csv; charset=ISO-8859-1", "{}"));
        assertEquals(expected, Bodies.records(latin, "text/csv", "{'ms.source.data.character.set': 'windows-1252'}"));
        assertExplains(
                "ms.source.data.character.set",
                assertThrows(Exception.class, () -> Bodies.records(latin, "text/csv", "{}")));
    }

    @Test
    void everyFileOfAZipAndEveryMemberOfAGzipIsRead() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("a.csv"));
            zip.write("id\n1\n".getBytes(UTF_8));
            zip.putNextEntry(new ZipEntry("__MACOSX/._a.csv"));
            zip.write(new byte[9]);
            zip.putNextEntry(new ZipEntry("b.jsonl.gz"));
            zip.write(Bodies.gzip("{\"id\": 2}\n".getBytes(UTF_8)));
            zip.write(Bodies.gzip("{\"id\": 3}\n".getBytes(UTF_8)));
        }
        assertEquals(
                json("[{'id': 1}, {'id': 2}, {'id': 3}]"),
                Bodies.records(bytes.toByteArray(), "application/zip", "{}"));
    }

    @Test
    void jsonLinesThatStartBadlyAreNotTakenForCsv() {
        byte[] body = "# exported\n1,2\n".getBytes(UTF_8);
        assertThrows(MalformedBodyException.class, () -> Bodies.read(body, "application/x-ndjson", "{}"));
    }

    @Test
    void scalarsBecomeRecordsAndARepeatedNameKeepsBothValues() throws IOException {
        assertEquals(json("[{'value': 1}, {'a': 2, 'a_2': 1}]"), Bodies.records("[1, {\"a\": 1, \"a\": 2}]", "", "{}"));
    }

    @Test
    void aBodyTooLargeForMemoryKeepsItsOrderAndItsLastRecordAtHand() throws IOException {
        List<Json> records = LongStream.range(0, 60_000)
                .mapToObj(id -> Json.object().with("id", id).with("pad", "x".repeat(40)))
                .toList();
        byte[] bytes = Json.of(Map.of("data", records)).toString().getBytes(UTF_8);
        assertEquals(Json.of(records), Bodies.records(bytes, "", "{'ms.data.field': 'data'}"));
        try (Body body = Bodies.read(bytes, "", "{'ms.data.field': 'data'}")) {
            assertTrue(body.records().ends().size() < records.size() / 2);
            assertEquals(59_999L, new FieldPath("data.-1.id").in(body.envelope()));
        }
    }

    @Test
    void avroKeepsItsLogicalTypesAndACutFileIsMalformed() throws IOException {
        Schema schema = new Schema.Parser().parse(json("""
                {'type': 'record', 'name': 'r', 'fields': [
                  {'name': 'at', 'type': ['null', {'type': 'long', 'logicalType': 'timestamp-micros'}]},
                  {'name': 'price', 'type': {'type': 'bytes', 'logicalType': 'decimal', 'precision': 9, 'scale': 2}},
                  {'name': 'tags', 'type': {'type': 'array', 'items': 'float'}}]}""").toString());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> file =
                new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, bytes)) {
            file.append(new GenericRecordBuilder(schema)
                    .set("at", 1_000_001L)
                    .set("price", ByteBuffer.wrap(new byte[] {4, 26}))
                    .set("tags", List.of(0.1f))
                    .build());
        }
        assertEquals(
                json("[{'at': '1970-01-01T00:00:01.000001Z', 'price': 10.50, 'tags': [0.1]}]"),
                Bodies.records(bytes.toByteArray(), "", "{}"));
        byte[] cut = Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20);
        assertThrows(MalformedBodyException.class, () -> Bodies.records(cut, "", "{}"));
    }

    @Test
    void eachLimitIsRefusedByName() throws IOException {
        Map<String, byte[]> bodies = Map.of(
                "limit of nesting", "[".repeat(100_000).getBytes(UTF_8),
                "limit of a record's size", ("[\"" + "x".repeat(33 << 20) + "\"]").getBytes(UTF_8),
                "limit of the decompression ratio", Bodies.gzip(("[" + " ".repeat(40 << 20) + "]").getBytes(UTF_8)),
                "columns, which is the limit", ("a,".repeat(10_001) + "\n").getBytes(UTF_8));
        bodies.forEach((limit, bytes) ->
                assertExplains(limit, assertThrows(FailedException.class, () -> Bodies.records(bytes, "", "{}"))));
    }

    @Test
    void aGzipOrAZipThatIsCutAnywhereIsMalformed() throws IOException {
        byte[] member = Bodies.gzip("{\"id\": 1}\n".getBytes(UTF_8));
        byte[] two = ArrayUtils.addAll(member, member);
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(zipped)) {
            for (String name : List.of("a.csv", "b.csv")) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write("id\n1\n".getBytes(UTF_8));
            }
        }
        Json both = json("[{'id': 1}, {'id': 1}]");
        assertEquals(both, Bodies.records(Arrays.copyOf(two, two.length + 512), "", "{}"), "zeros may pad a gzip");
        for (byte[] whole : List.of(two, zipped.toByteArray())) {
            assertEquals(both, Bodies.records(whole, "", "{}"));
            // Nothing shows a cut between two members, or one in a zip's last few bytes, which follow its directory.
            for (int length = 4; length < whole.length - (whole[0] == 'P' ? 18 : 0); length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                if (!Arrays.equals(cut, member)) {
                    assertThrows(IOException.class, () -> Bodies.records(cut, "", "{}"), length + " bytes");
                }
            }
        }
    }

    @Test
    void nanAndInfinityAreNullWithAWarningAndStayTextInAString() throws IOException {
        String rows = "{\"v\": NaN, \"t\": \"\\\\\\\" NaN\", \"l\": [-Infinity,Infinity]},".repeat(200);
        try (Body body = Bodies.read(("[" + rows + "{\"v\": 0e0}]").getBytes(UTF_8), "", "{}")) {
            assertEquals(
                    List.of(
                            Json.object().with("v", null).with("t", "\\\" NaN").with("l", Arrays.asList(null, null)),
                            json("{'v': 0}")),
                    body.records().ends().stream().map(Json::of).distinct().toList());
            assertExplains("$[].v", body.warnings());
        }
    }

    @Test
    void aRecordOfVeryManySmallValuesIsRefusedBeforeItFillsTheHeap() {
        byte[] bytes = ("{\"data\": [" + "{\"a\":{}},".repeat(3_500_000) + "1]}").getBytes(UTF_8);
        assertExplains("a sixth of the heap", assertThrows(FailedException.class, () -> Bodies.read(bytes, "", "{}")));
    }
}
