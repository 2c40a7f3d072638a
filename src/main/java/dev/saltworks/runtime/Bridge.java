package dev.saltworks.runtime;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Platform;
import dev.saltworks.lake.spark.Assets;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The entry point for a program that has its own Spark session, such as PySpark. A null lake means {@code
 * spark.saltworks.lake}, or else {@code SALTWORKS_LAKE}.
 */
public final class Bridge {
    private Bridge() {}

    /** Runs an application on a JSON object. Returns the result as JSON, also if the run failed or was refused. */
    public static String run(SparkSession spark, String application, String input, @Nullable String lake) {
        Platform platform = new HostPlatform(spark, lake, Console.onStderr());
        return Launcher.result(() -> Launcher.run(application, platform, Launcher.input(application, input, platform)))
                .toString();
    }

    /** An asset's rows. */
    public static Dataset<Row> load(SparkSession spark, String asset, @Nullable String lake) {
        return new Assets(new HostPlatform(spark, lake, Console.onStderr()))
                .load(() -> spark, AssetPath.parse(asset))
                .rows();
    }
}
