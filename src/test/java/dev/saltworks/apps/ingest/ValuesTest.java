package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.table.spark.SparkTypes;
import dev.saltworks.testing.AnyJson;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest extends Scenario {
    private int day;

    private Json ingest(String properties, String records) {
        serve(records);
        return ingest(properties);
    }

    private Json ingest(String properties) {
        return space.ingest(
                Workspace.merged(job("{'extract.primary.key.fields': 'id'}"), json(properties)),
                LocalDate.of(2024, 6, ++day));
    }

    private String type(String column) {
        return ((StructType)
                        DataType.fromJson(space.asset().require(null).schema().toString()))
                .apply(column)
                .dataType()
                .catalogString();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyRecordsComeOutOfTheTableWithEveryValueAfterItHasEvolved(int seed) {
        Random random = new Random(seed);
        List<Map<String, Object>> all = new ArrayList<>();
        for (int run = 0; run < 3; run++) {
            List<Map<String, Object>> batch = new ArrayList<>();
            for (int i = 0; i < 2 + 4 * run; i++) {
                Map<String, Object> record = AnyJson.record(random);
                record.put("id", (long) all.size());
                all.add(record);
                batch.add(record);
            }
            server.answer = request -> Server.json(batch);
            succeeded(ingest("{}"));
        }
        List<Row> rows = new Assets(space).load(space.asset().path()).rows().collectAsList();
        assertEquals(all.size(), rows.size());
        for (Row row : rows) {
            String rescued = row.getAs(MetadataColumns.RESCUED);
            AnyJson.assertKept(
                    all.get((int) row.<Long>getAs("id").longValue()),
                    SparkTypes.record(row),
                    "",
                    Json.parse(rescued == null ? "{}" : rescued).members());
        }
    }

    @Test
    void aColumnWidensOnlyToATypeThatKeepsItsStoredValuesAndInOneRevision() {
        succeeded(ingest("{}", "[{'id': 1, 'big': 9007199254740993, 'o': {'n': [1]}}]"));
        Json result = succeeded(ingest("{}", "[{'id': 2, 'big': 0.5, 'o': {'n': [1.5]}}]"));
        assertEquals(Json.of(List.of(Workspace.ASSET + ":1")), result.get("assets"));
        assertEquals(List.of("decimal(38,1)", "struct<n:array<double>>"), List.of(type("big"), type("o")));
        assertEquals(List.of("0.5", "9007199254740993.0"), space.cells("big"));
        assertEquals(
                json("9007199254740993"),
                space.rows(Workspace.ASSET + ":0").get(0).get("big"));
    }

    @Test
    void declaredTypesReadTextAndWhatDoesNotFitIsRescuedAndCounted() {
        Json result = succeeded(
                ingest(
                        "{'sw.timezone': 'Europe/Berlin', 'ms.data.default.type': {'n': 'long', 'at': 'timestamp', 'day': 'date', 'o.p': 'decimal(9,2)', 'never': 'boolean'}}",
                        "[{'id': 1, 'n': '12', 'at': '2024-06-01 12:00:00', 'day': '2024-06-01', 'o': {'p': '1.5'}}, {'id': 2, 'n': 'n/a', 'at': 1717236000, 'o': {'p': 1.555}}]"));
        assertEquals(
                List.of(
                        "12:2024-06-01T10:00:00Z:2024-06-01:{\"p\":1.50}:null",
                        "null:2024-06-01T10:00:00Z:null:{\"p\":null}:{\"n\":\"n/a\",\"o.p\":1.555}"),
                space.cells("n", "at", "day", "o", MetadataColumns.RESCUED));
        assertEquals(1, result.get("rows").get("rescued").number(0));
        assertEquals("boolean", type("never"));
    }

    @Test
    void anOutputSchemaFiltersWithAWarningUnlessThatIsSwitchedOff() {
        String schema =
                "'ms.output.schema': [{'columnName': 'o', 'dataType': {'type': 'record', 'values': [{'columnName': 'a', 'dataType': {'type': 'string'}}]}}]";
        String records = "[{'id': 1, 'extra': 2, 'o': {'a': 3, 'b': 4}}]";
        assertHolds("extra, o.b", succeeded(ingest("{" + schema + "}", records)).get("warnings"));
        assertEquals(List.of("1:null:{\"a\":\"3\"}"), space.cells("id", "extra", "o"));
        succeeded(ingest("{'ms.enable.schema.based.filtering': false, " + schema + "}", records));
        assertEquals(List.of("1:2:{\"a\":\"3\",\"b\":4}"), space.cells("id", "extra", "o"));
    }

    @Test
    void namesAreCleansedOnRequestAndStayTheSameFromRunToRun() {
        String job = "{'ms.schema.cleansing': {'enabled': true}, 'sw.json.fields': 'lines.byId'}";
        succeeded(ingest(job, "[{'ID': 'upper', 'id': 1, '@a b': 'first', 'lines': [{'byId': {'7': true}}]}]"));
        succeeded(ingest(job, "[{'id': 2, '_a_b': 'later', '@a b': 'second', 'ID': 'again'}]"));
        assertEquals(
                List.of("1:upper:first:null", "2:again:second:later"), space.cells("id", "ID_2", "_a_b", "_a_b_2"));
        assertEquals("array<struct<byId:string>>", type("lines"));
    }

    @Test
    void isoTimesCompareAsInstantsWithinARunAndAgainstTheTable() {
        String job = "{'extract.delta.fields': 't'}";
        succeeded(
                ingest(
                        job,
                        "[{'id': 1, 't': '2024-06-01T09:00:00Z', 'v': 'later'}, {'id': 1, 't': '2024-06-01T12:00:00+05:30', 'v': 'earlier'}, {'id': 1, 'v': 'none'}]"));
        Json unchanged = succeeded(ingest(job, "[{'id': 1, 't': '2024-06-01T10:00:00+02:00', 'v': 'earlier'}]"));
        assertEquals(List.of("later"), space.cells("v"));
        assertEquals(Json.of(List.of(Workspace.ASSET + ":0")), unchanged.get("assets"));
        succeeded(ingest(job, "[{'id': 1, 't': '2024-06-01T04:00:00-05:00', 'v': 'tie'}]"));
        assertEquals(List.of("tie"), space.cells("v"));
        assertEquals(1, space.asset().require(null).number());
    }

    @Test
    void keyPartsMatchNullSafelyAndRowsWithoutAnyAreSetAside() throws IOException {
        String job = "{'extract.primary.key.fields': 'a, o.b', 'sw.max.rejected': 1}";
        succeeded(ingest(job, "[{'a': 1, 'v': 'old'}, {'a': 1, 'o': {'b': 2}, 'v': 'other'}]"));
        Json result = succeeded(ingest(job, "[{'a': 1, 'v': 'new'}, {'v': 'keyless'}]"));
        assertEquals(List.of("new", "other"), space.cells("v"));
        assertEquals(1, result.get("rows").get("rejected").number(0));
        assertHolds(
                "keyless",
                Files.readString(Path.of(space.asset()
                        .rejected(result.get("runId").text())
                        .list()
                        .get(0)
                        .toString())));
    }

    @Test
    void aKeyThatIsMisspeltOrChangesItsTypeFailsRatherThanMergeDifferentRows() {
        assertHolds(
                "regoin",
                assertStatus(
                                "failed",
                                ingest(
                                        "{'extract.primary.key.fields': 'id,regoin'}",
                                        "[{'id': 1, 'region': 'a'}, {'id': 1, 'region': 'b'}]"))
                        .get("errors"));
        assertHolds(
                "ms.derived.fields",
                assertStatus(
                                "failed",
                                ingest(
                                        "{'extract.primary.key.fields': 'id,l.0'}",
                                        "[{'id': 1, 'l': [1]}, {'id': 1, 'l': [2]}]"))
                        .get("errors"));
        succeeded(ingest("{}", "[{'id': 1}]"));
        assertHolds(
                "is a column of type long",
                assertStatus("failed", ingest("{}", "[{'id': 'a'}, {'id': 'b'}]"))
                        .get("errors"));
        assertEquals(List.of("1"), space.cells("id"));
    }

    @Test
    void oneKeyFromSeveralUnitsIsWarnedOfWithinARunAndAgainstTheTable() {
        UnaryOperator<String> units =
                values -> "{'ms.watermark': [{'name': 'u', 'type': 'unit', 'units': '" + values + "'}]}";
        assertHolds(
                "several units",
                succeeded(ingest(units.apply("a,b"), "[{'id': 1}]")).get("warnings"));
        assertEquals(
                List.of("{\"u\":\"b\"}:2019-01-01T00:00:00Z/2024-06-01T00:00:00Z"),
                space.cells(MetadataColumns.UNIT, MetadataColumns.WINDOW));
        assertEquals(
                List.of(), succeeded(ingest(units.apply("b"))).get("warnings").items());
        assertHolds("several units", succeeded(ingest(units.apply("c"))).get("warnings"));
    }

    @Test
    void theExtractedDateRisesEvenIfTheClockGoesBack() {
        serve("[{'id': 1}]");
        succeeded(space.ingest(job("{}"), "2024-06-02"));
        succeeded(space.ingest(job("{}"), "2024-06-01"));
        assertEquals(
                List.of(String.valueOf(Instant.parse("2024-06-02T00:00:00.001Z").toEpochMilli())),
                space.cells(MetadataColumns.EXTRACTED));
    }

    @Test
    void aDerivedFieldThatTakesAFieldsNameSaysWhereThatFieldWent() {
        Json result = succeeded(ingest(
                "{'ms.derived.fields': [{'name': 'body', 'formula': {'value': 'redacted'}}]}",
                "[{'id': 1, 'body': 'private'}]"));
        assertHolds("is stored too, as \\\"body_2", result.get("warnings"));
        assertEquals(List.of("redacted:private"), space.cells("body", "body_2"));
    }

    @Test
    void aTimestampsDigitsBeyondMicrosecondsStillDecideWhichRowIsNewer() {
        String job = "{'extract.delta.fields': 't', 'ms.data.default.type': {'t': 'timestamp'}}";
        String row = "{'id': 1, 't': '2024-06-01T10:00:00.12345670%dZ', 'v': %1$d}";
        succeeded(ingest(job, "[" + row.formatted(5) + "," + row.formatted(4) + "]"));
        succeeded(ingest(job, "[" + row.formatted(3) + "]"));
        assertEquals(List.of("5:2024-06-01T10:00:00.123456Z"), space.cells("v", "t"));
        succeeded(ingest(job, "[" + row.formatted(6) + "]"));
        assertEquals(List.of("6"), space.cells("v"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    'Tue, 28 May 2024 10:00:00 GMT' | 'Mon, 03 Jun 2024 10:00:00 GMT' | second | []
    '28/05/2024 10:00'              | '03/06/2024 10:00'              | second | cannot be read as a time
    1717236000                      | '2024-06-03T10:00:00Z'          | second | of different kinds
    1717000000000                   | 1718000000                      | first  | compared as plain numbers
    '1.9'                           | '1.10'                          | first  | compared as plain numbers
    'v9'                            | 'v10'                           | first  | compared as text
    '2024-06-01'                    | null                            | first  | did not replace the stored rows
    """)
    void aVersionThatCannotBePutInOrderNeverLosesSilently(String first, String second, String winner, String warning) {
        String job = "{'extract.delta.fields': 't'}";
        succeeded(ingest(job, "[{'id': 1, 'v': 'first', 't': " + first + "}]"));
        assertHolds(
                warning,
                succeeded(ingest(job, "[{'id': 1, 'v': 'second', 't': " + second + "}]"))
                        .get("warnings"));
        assertEquals(List.of(winner), space.cells("v"));
    }

    @Test
    void aTableThatHasTheSpacesOfItsCsvKeepsItsNamesTypesAndKeys() {
        String job = "{'extract.primary.key.fields': 'shop'}";
        succeeded(
                ingest(job, "[{'n': 1, 'shop': ' north', '\\\"a b\\\"': ' 1.5'}, {'n': 2, 'shop': ' \\\"south\\\"'}]"));
        server.answer = request -> Server.bytes(
                200,
                "n, shop, \"a b\"\n3, north, 2.5E+00\n4, \"south\", 1\n5, east, 2\n".getBytes(UTF_8),
                "Content-Type",
                "text/csv");
        succeeded(ingest(job));
        assertEquals(List.of("3: north:2.5E+00", "4: \"south\":1", "5: east:2"), space.cells("n", "shop", "\"a_b\""));
        assertEquals("string", type("\"a_b\""));
    }
}
