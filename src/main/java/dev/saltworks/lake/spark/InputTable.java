package dev.saltworks.lake.spark;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Platform;
import dev.saltworks.lake.DataFiles;
import dev.saltworks.lake.Location;
import dev.saltworks.store.StoragePath;
import dev.saltworks.table.spark.SparkTable;
import dev.saltworks.table.spark.SparkTypes;
import dev.saltworks.table.spark.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A secondary input that only Spark reads: an asset, a Delta table or Parquet files. */
public final class InputTable {
    private final Dataset<Row> rows;

    private InputTable(Dataset<Row> rows) {
        this.rows = rows;
    }

    /** The consumer is told which revision it is. */
    public static InputTable ofAsset(Platform platform, AssetPath path, Consumer<AssetPath> loaded) {
        Assets.Loaded asset = new Assets(platform).load(path);
        loaded.accept(asset.revision().path());
        return new InputTable(asset.rows());
    }

    /** Nothing if the files are in another format. */
    public static Optional<InputTable> ofFiles(Platform platform, StoragePath place) throws IOException {
        boolean delta = place.isFolder() && place.child("_delta_log").exists();
        if (!delta && !DataFiles.isParquet(place)) {
            return Optional.empty();
        }
        LocationReader files =
                new LocationReader(new Location(delta ? Location.DELTA : "parquet", place.uri(), null, Map.of(), ""));
        return Optional.of(new InputTable(
                files.reader(SparkTable.newSession(platform.spark())).load(files.path())));
    }

    public Dataset<Row> rows() {
        return rows;
    }

    public List<String> columns() {
        return List.of(rows.columns());
    }

    /** Each combination of values in these columns once, in a steady order. */
    public List<Map<String, Object>> distinct(List<String> names) {
        Column[] columns = Sql.named(names.toArray(String[]::new));
        return rows.select(columns).distinct().sort(columns).collectAsList().stream()
                .map(SparkTypes::plain)
                .toList();
    }
}
