package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.Lake;
import dev.saltworks.run.Planning;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest extends Scenario {
    private Json activatedBy(Object path) {
        return job("{'ms.source.uri': '${base}/surveys/{{id}}'}")
                .with(
                        "ms.secondary.input",
                        List.of(Map.of("path", path, "fields", List.of("id"), "filters", Map.of("status", "OK|Done"))));
    }

    private String units(Json job) {
        return Planning.of(space, space.request(job, Workspace.NOW)).plan().units().stream()
                .map(WorkUnit::unit)
                .toList()
                .toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            ids.csv @ id,status~007,OK~8,NOK~9,Done~9,OK~10,~
            ids.txt @ \uFEFFSurveys;as of June~~status;id~OK;007~;~NOK;8~Done; 9~
            ids.jsonl @ {"id": "007", "status": "OK"}~{"id": 8}~{"id": 9, "status": "Done"}
            ids.json @ [{"id": "007", "status": "OK"}, {"id": 9, "status": "OK"}]
            """)
    void textFilesActivateUnitsWithoutSpark(String name, String content) {
        assertEquals("[id=007, id=9]", units(activatedBy(space.write(name, content.replace('~', '\n')))));
        assertFalse(space.usedSpark);
    }

    @Test
    void aFolderOfAvroMultipliesWithAUnitWatermark() throws IOException {
        Schema schema = SchemaBuilder.record("r")
                .fields()
                .requiredLong("id")
                .requiredString("status")
                .requiredString("other")
                .endRecord();
        for (long id : List.of(1L, 2L)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (DataFileWriter<Object> file =
                    new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, bytes)) {
                file.append(new GenericRecordBuilder(schema)
                        .set("id", id)
                        .set("status", "OK")
                        .set("other", "x")
                        .build());
            }
            space.write("ids/2024/part-" + id + ".avro", bytes.toByteArray());
        }
        space.write("ids/_SUCCESS", "not data");
        Json job = activatedBy(space.folder.resolve("ids"))
                .with("ms.watermark", json("[{'name': 'r', 'type': 'unit', 'units': 'us,eu'}]"));
        assertEquals("[r=us, id=1, r=us, id=2, r=eu, id=1, r=eu, id=2]", units(job));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "delta"})
    void aTableActivatesUnits(String format) {
        Path table = space.folder.resolve("ids");
        Spark.session()
                .sql("SELECT * FROM VALUES (2, 'OK'), (1, 'Done'), (3, NULL) AS t(id, status)")
                .write()
                .format(format)
                .save(table.toString());
        assertEquals("[id=1, id=2]", units(activatedBy(table)));
    }

    @Test
    void aParentAssetDrivesAChildEndpointAndBecomesItsUpstream() {
        serve("[{'id': 1, 'status': 'OK'}, {'id': 2, 'status': 'OK'}]");
        succeeded(space.ingest(job("{'sw.asset': 'parents:1.0:1:/'}")));
        server.answer = request -> Server.json(List.of(Map.of("from", request.path())));
        succeeded(space.ingest(activatedBy("parents:1.0:1:/")));

        assertEquals(List.of("/surveys/1", "/surveys/2"), space.cells("from"));
        assertEquals(
                "[parents:1.0:1:/:0]", space.asset().require(null).upstream().toString());
        Asset parents = Lake.of(space).asset(AssetPath.parse("parents:1.0:1:/"));
        assertEquals("[case:1.0:1:/:0]", parents.downstream(parents.require(0)).toString());
    }

    @Test
    void aMissingInputOrFieldIsRefusedBeforeAnyRequest() {
        assertHolds(
                "does not exist",
                assertStatus("refused", space.ingest(activatedBy(space.folder.resolve("none.csv"))))
                        .get("errors"));
        assertHolds(
                "Name one of: number, status",
                assertStatus("refused", space.ingest(activatedBy(space.write("ids.csv", "number,status\n1,OK\n"))))
                        .get("errors"));
        assertEquals(List.of(), server.asked);
    }

    @Test
    void aTokenFromASecondaryInputIsReadAgainAfterA401AndNeverStored() {
        Path token = space.write("token.json", "{\"access_token\": \"token-number-one\"}");
        server.answer = request -> {
            space.write("token.json", "{\"access_token\": \"token-number-two\"}");
            return Server.reply(
                    request.headers().get("Authorization").endsWith("two") ? 200 : 401, List.of(Map.of("id", 1)));
        };
        Json result =
                succeeded(space.ingest(job("{'ms.authentication': {'method': 'bearer', 'token': '{{access_token}}'}}")
                        .with(
                                "ms.secondary.input",
                                List.of(Map.of(
                                        "path",
                                        token,
                                        "fields",
                                        List.of("access_token"),
                                        "category",
                                        "authentication")))));
        assertEquals(2, server.asked.size());
        assertNull(server.asked.get(1).url().query());
        space.assertHidden("token-number", result);
    }

    @Test
    void aTokenThatIsRefusedTwiceFailsTheUnit() {
        server.answer = request -> request.path().equals("/token")
                ? Server.json(Map.of("access_token", "no-good-token"))
                : Server.reply(401, "no");
        assertHolds(
                "HTTP 401",
                assertStatus(
                                "failed",
                                space.ingest(job("{'sw.oauth2': {'tokenUrl': '${base}/token', 'clientId': 'c'}}")))
                        .get("errors"));
        assertEquals(4, server.asked.size());
    }

    @Test
    void aUnitWithTooFewRecordsFailsAndPacingSpreadsTheStarts() {
        server.answer = request -> Server.json(request.query("u").equals("b") ? List.of() : List.of(Map.of("id", 1)));
        long began = System.nanoTime();
        Json result = assertStatus(
                "failed",
                space.ingest(job("{'ms.work.unit.min.records': 1, 'ms.work.unit.pacing.seconds': 0.5,"
                        + " 'ms.watermark': [{'name': 'u', 'type': 'unit', 'units': 'a,b,c'}]}")));
        assertHolds("u=b", result.get("errors"));
        assertEquals(1, result.get("units").get("failed").number(0));
        assertTrue(
                server.asked.get(2).nanos() - began >= TimeUnit.SECONDS.toNanos(1), "the third unit started too soon");
    }

    @Test
    void aListParameterTakesItsSecondValueAfterTheFirstRun() {
        Json job = job(
                "{'extract.primary.key.fields': 'id', 'ms.parameters': [{'name': 'mode', 'value': ['full', 'delta']}]}");
        succeeded(space.ingest(job, "2024-06-01"));
        succeeded(space.ingest(job, "2024-06-02"));
        assertEquals(
                List.of("full", "delta"),
                server.asked.stream().map(request -> request.query("mode")).toList());
    }

    @Test
    void aRunWithNothingToDoOrNoNewRowMakesNoRevisionAndTheFormerStartsNoSpark() {
        Json job = job("{'extract.primary.key.fields': 'id'}");
        succeeded(space.ingest(job, "2024-06-01"));
        succeeded(space.ingest(job, "2024-06-02"));
        space.usedSpark = false;
        assertEquals(
                Json.of(List.of(Workspace.ASSET + ":0")),
                succeeded(space.ingest(job, "2024-06-02")).get("assets"));
        assertEquals(2, server.asked.size());
        assertFalse(space.usedSpark);
    }
}
