package dev.saltworks.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.lake.Lake;
import dev.saltworks.runtime.Launcher;
import dev.saltworks.store.StoragePath;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Runs one job over and over in a warm process, and says how the table's files have fared. Its input is {@code {"runs": N}}. */
public final class HourlyRuns implements DataApplication {
    private static final int NEW_ROWS = 500;
    private static final int FILE_ROWS = 1000;
    private static final int CORRECTED = 100;
    private static final String ASSET = "hourly:1.0:1:/";

    @Override
    public Json run(AppContext context, Json input) {
        StoragePath drop = Lake.of(context).root().child("_hourly").child("rows.jsonl");
        Json job = Json.object()
                .with("sw.asset", ASSET)
                .with("ms.source.uri", drop)
                .with("extract.primary.key.fields", "id")
                .with("sw.file.rows", FILE_ROWS);
        Random random = new Random(1);
        int runs = (int) input.get("runs").number(120);
        for (int hour = 1; hour <= runs; hour++) {
            int end = hour * NEW_ROWS;
            int old = random.nextInt(end - CORRECTED);
            String values = ",\"hour\":" + hour + ",\"text\":\"";
            drop.write(IntStream.concat(
                            IntStream.range(Math.max(0, end - 2 * NEW_ROWS), end),
                            IntStream.range(old, hour % 5 == 0 ? old + CORRECTED : old))
                    .mapToObj(id -> "{\"id\":" + id + values + new UUID(random.nextLong(), random.nextLong()) + "\"}\n")
                    .collect(Collectors.joining())
                    .getBytes(UTF_8));
            Json result = Launcher.run("ingest", context, job);
            if (Launcher.exitCode(result) != 0) {
                return result;
            }
        }
        Dataset<Row> table = context.load(ASSET);
        if (table.count() != (long) runs * NEW_ROWS
                || table.select("id").distinct().count() != table.count()) {
            throw new FailedException("The table does not have each id once.");
        }
        Row spread = table.selectExpr("id div " + CORRECTED + " AS neighbours", "input_file_name() AS file")
                .groupBy("neighbours")
                .agg(functions.countDistinct("file").as("files"))
                .selectExpr("max(files)")
                .first();
        return Json.object()
                .with("files", table.inputFiles().length)
                .with("leastFiles", runs * NEW_ROWS / FILE_ROWS)
                .with("mostFilesOfNeighbours", spread.getLong(0));
    }
}
