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

    /** {@code loaded} receives the revision that was read. */
    public static InputTable ofAsset(Platform platform, AssetPath path, Consumer<AssetPath> loaded) {
        Assets.Loaded asset = new Assets(platform).load(path);
        loaded.accept(asset.revision().path());
        return new InputTable(asset.rows());
    }

    /** Empty if the files are neither Delta nor Parquet. */
    public static Optional<InputTable> ofFiles(Platform platform, StoragePath path) throws IOException {
        boolean delta = DataFiles.isDelta(path);
        if (!delta && !DataFiles.isParquet(path)) {
            return Optional.empty();
        }
        LocationReader files =
                new LocationReader(new Location(delta ? Location.DELTA : "parquet", path.uri(), null, Map.of(), ""));
        return Optional.of(new InputTable(files.load(SparkTable.newSession(platform.spark()))));
    }

    public Dataset<Row> rows() {
        return rows;
    }

    public List<String> columns() {
        return List.of(rows.columns());
    }

    /** The distinct combinations of values in these columns, sorted. */
    public List<Map<String, Object>> distinct(List<String> names) {
        Column[] columns = Sql.named(names.toArray(String[]::new));
        return rows.select(columns).distinct().sort(columns).collectAsList().stream()
                .map(SparkTypes::plain)
                .toList();
    }
}
