package dev.saltworks.apps.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.lake.spark.TableMaintenance;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import dev.saltworks.testing.DataSkipping;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Spark;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(DataSkipping.class)
class LayoutTest extends Scenario {
    private static final int FILE_ROWS = 100;

    private int day;

    private Json ingest(IntStream numbers, IntFunction<Object> key, String more) {
        day++;
        Json rows = Json.of(
                numbers.mapToObj(n -> Json.object().with("id", key.apply(n)).with("day", day))
                        .toList());
        server.answer = request -> Server.json(rows);
        Json job = job("{'extract.primary.key.fields': 'id', 'sw.file.rows': " + FILE_ROWS + "}");
        return Workspace.succeeded(space.ingest(
                Workspace.merged(job, Workspace.json(more)),
                LocalDate.of(2024, 1, 1).plusDays(day)));
    }

    private Json ingest(IntStream ids) {
        return ingest(ids, id -> id, "{}");
    }

    private Dataset<Row> table() {
        return Spark.session().read().format("delta").load(space.asset().table().uri());
    }

    private Set<String> files() {
        return Set.of(table().inputFiles());
    }

    private long filesRewrittenBy(Runnable run) {
        Set<String> before = files();
        run.run();
        Set<String> after = files();
        return before.stream().filter(file -> !after.contains(file)).count();
    }

    private static IntStream shuffled(int count) {
        return IntStream.range(0, count).map(n -> n * 337 % count);
    }

    /** Revisions that cost no Spark job, up to the one before an upkeep. */
    private void skipToUpkeep() throws IOException {
        Path own = Path.of(space.asset().table().toString(), "_saltworks");
        int active = space.asset().require(null).number();
        StoragePath revisions = StoragePath.of(own.resolve("revisions").toString(), space::hadoop);
        for (int number = active + 1; number < TableMaintenance.EVERY; number++) {
            StoredJson.write(
                    StoredJson.numbered(revisions, number),
                    StoredJson.read(StoredJson.numbered(revisions, active)).orElseThrow());
        }
        StoragePath heads = StoragePath.of(own.resolve("heads").toString(), space::hadoop);
        StoragePath head = StoredJson.numbered(heads, StoredJson.numbers(heads).get(0));
        StoredJson.write(head, StoredJson.read(head).orElseThrow().with("revision", TableMaintenance.EVERY - 1));
    }

    @Test
    void aLargeFirstLoadIsSortedSoThatNeighbouringKeysRewriteFewFiles() {
        ingest(shuffled(2000));
        assertTrue(files().size() >= 2000 / FILE_ROWS);
        assertTrue(filesRewrittenBy(() -> ingest(IntStream.range(1000, 1050))) <= 2);
        assertEquals(50, table().where("day = 2").count());
        assertEquals(2000, space.rows().size());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"o'b\\r\"ien${x}", "\uD83D\uDE00\uFFFF-a-prefix-that-is-longer-than-the-statistics-\uD83D\uDE00"
            })
    void aMergeWithinItsKeyRangeFindsEveryKeyWhateverItsText(String prefix) {
        ingest(IntStream.range(0, 300), n -> prefix + n, "{}");
        Json rows = ingest(IntStream.range(290, 310), n -> prefix + n, "{}").get("rows");
        assertEquals(
                List.of(10L, 10L),
                List.of(rows.get("updated").number(0), rows.get("inserted").number(0)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"7.5 7.50", "1.50 \"1.50\"", "\"a\\ud83d\" \"a\\ud83d\"", "{\"a\":1} {\"a\":1,\"b\":{}}"})
    void aKeyThatRepeatsInALargeBatchKeepsItsLatestRowHoweverItIsSpelt(String spellings) {
        String[] twins = spellings.split(" ", -1);
        String others = IntStream.range(2, 300)
                .mapToObj(n -> twins[0].startsWith("{") ? "{\"a\":" + n + "}" : String.valueOf(n))
                .map(id -> ",{\"id\":" + id + ",\"v\":2}")
                .collect(Collectors.joining());
        String body = "[{\"id\":" + twins[0] + ",\"v\":3},{\"id\":" + twins[1] + ",\"v\":1}" + others + "]";
        server.answer = request -> Server.bytes(200, body.getBytes(UTF_8));
        Workspace.succeeded(space.ingest(
                job("{'extract.primary.key.fields': 'id', 'extract.delta.fields': 'v', 'sw.file.rows': 100}")));
        List<String> versions = space.cells("v");
        assertEquals(List.of(299, "2", "3"), List.of(versions.size(), versions.get(0), versions.get(298)));
    }

    @Test
    void aNullPartOfAKeyStillMatches() {
        IntFunction<Object> key = n -> Json.object().with("a", n).with("b", n % 2 == 0 ? null : n);
        String parts = "{'extract.primary.key.fields': 'id.a,id.b'}";
        ingest(IntStream.range(0, 300), key, parts);
        assertEquals(
                10,
                ingest(IntStream.range(100, 110), key, parts)
                        .get("rows")
                        .get("updated")
                        .number(0));
    }

    @Test
    void upkeepMergesSmallFilesAndLeavesLargeOnesAndOldRevisionsAlone() throws IOException {
        ingest(IntStream.range(0, 1000), id -> id, "{'sw.file.rows': 1000}");
        Set<String> large = files();
        ingest(IntStream.of(1000));
        ingest(IntStream.of(1001));
        skipToUpkeep();
        Json result = ingest(IntStream.of(1002), id -> id, "{'sw.file.rows': 1000}");

        assertEquals(List.of(), result.get("warnings").items());
        assertEquals(TableMaintenance.EVERY, space.asset().require(null).number());
        assertEquals(2, files().size());
        assertTrue(files().containsAll(large));
        assertEquals(1003, space.rows().size());
        assertEquals(1001, space.rows(Workspace.ASSET + ":1").size());
    }

    @Test
    void upkeepDeletesOnlyTheFilesThatNoRevisionWithinTheRetentionHas() throws IOException {
        ingest(IntStream.range(0, 10));
        ingest(IntStream.range(5, 15));
        Path folder = Path.of(space.asset().table().toString());
        Path first = folder.resolve("_delta_log/00000000000000000000.json");
        Files.writeString(first, Files.readString(first).replaceFirst("\"timestamp\":\\d+", "\"timestamp\":1000"));
        Files.deleteIfExists(first.resolveSibling("." + first.getFileName() + ".crc"));
        Path stray = Files.writeString(folder.resolve("left-by-a-killed-run.parquet"), "");
        skipToUpkeep();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file :
                    all.filter(each -> !each.startsWith(first.getParent())).toList()) {
                Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
            }
        }

        assertEquals(List.of(), ingest(IntStream.of(15)).get("warnings").items());
        assertFalse(Files.exists(stray));
        assertEquals(16, space.rows().size());
        assertEquals(10, space.rows(Workspace.ASSET + ":0").size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void upkeepSortsAScatteredTableUnlessItIsOff(boolean upkeep) throws IOException {
        ingest(IntStream.of(0));

        table().sparkSession()
                .range(2000)
                .selectExpr("id * 337 % 2000 AS id")
                .coalesce(1)
                .write()
                .format("delta")
                .mode("overwrite")
                .option("maxRecordsPerFile", FILE_ROWS)
                .save(space.asset().table().uri());
        ingest(IntStream.of(2000));
        skipToUpkeep();
        ingest(IntStream.of(2001), id -> id, "{'sw.upkeep': " + upkeep + "}");

        assertEquals(TableMaintenance.EVERY, space.asset().require(null).number());
        assertEquals(2002, space.cells("id").stream().distinct().count());
        assertEquals(upkeep, filesRewrittenBy(() -> ingest(IntStream.range(500, 550))) <= 2);
    }
}
