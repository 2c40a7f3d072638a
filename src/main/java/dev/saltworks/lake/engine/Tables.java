package dev.saltworks.lake.engine;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Platform;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.DataFiles;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Revision;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.store.StoragePath;
import dev.saltworks.table.Table;
import dev.saltworks.table.TableRows;
import dev.saltworks.table.kernel.LocalRows;
import dev.saltworks.table.kernel.LocalTable;
import dev.saltworks.table.spark.SparkRows;
import dev.saltworks.table.spark.SparkTable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens tables without Spark where that can be done, and else on it. */
public final class Tables {
    /** The clusters' jar has no local table. */
    private static final boolean HAS_LOCAL_TABLE =
            Tables.class.getResource("/dev/saltworks/table/kernel/LocalTable.class") != null;

    private Tables() {}

    /** Whether Spark is the default, as it is on a session that we are given and under spark-submit. */
    public static boolean prefersSpark(Platform platform) {
        return platform.setting("spark.master").isPresent();
    }

    private static Table table(Platform platform, Asset asset, boolean local) {
        Table spark = new SparkTable(platform, asset.table());
        return local && HAS_LOCAL_TABLE ? new LocalTable(platform, asset.table(), spark) : spark;
    }

    /** Waits for the asset's lock. */
    public static AssetWriter writer(Platform platform, Asset asset, boolean local) {
        return AssetWriter.open(platform, asset, table(platform, asset, local));
    }

    /** Why Spark has the table of a writer that was to be local, if it has. */
    public static Optional<String> handOverReason(AssetWriter writer) {
        return HAS_LOCAL_TABLE ? writer.table().handOverReason() : Optional.of("the clusters' jar has no local writer");
    }

    /** As {@link AssetWriter#catchUp}. */
    public static void catchUp(Platform platform, Asset asset) {
        AssetWriter.catchUp(platform, asset, table(platform, asset, !prefersSpark(platform)));
    }

    /** A revision's rows. */
    public static TableRows rows(Platform platform, AssetPath path) {
        return rows(platform, path, revision -> {});
    }

    /** {@code loaded} is told which revision they are. */
    public static TableRows rows(Platform platform, AssetPath path, Consumer<AssetPath> loaded) {
        Asset asset = Lake.of(platform).asset(path);
        catchUp(platform, asset);
        Revision revision = asset.require(path.revision());
        loaded.accept(revision.path());
        Asset.Status status = asset.status().orElseThrow();
        boolean inTable = !revision.isRegistered() && revision.number() >= status.firstKept();
        boolean check = revision.number() != status.active()
                || asset.locations(revision).size() > 1;
        return (inTable ? local(platform, asset.table(), revision.version(), check) : Optional.<TableRows>empty())
                .orElseGet(() ->
                        new SparkRows(new Assets(platform).load(revision.path()).rows()));
    }

    /** The rows of a Delta table or of Parquet files; nothing for files of another format. */
    public static Optional<TableRows> rowsOfFiles(Platform platform, StoragePath path) throws IOException {
        Optional<TableRows> local = DataFiles.isDelta(path) ? local(platform, path, null, false) : Optional.empty();
        return local.isPresent() ? local : Assets.loadFiles(platform, path).map(SparkRows::new);
    }

    private static Optional<TableRows> local(
            Platform platform, StoragePath folder, @Nullable Long version, boolean check) {
        return HAS_LOCAL_TABLE && !prefersSpark(platform)
                ? LocalRows.of(platform, folder, version, check)
                : Optional.empty();
    }
}
