package dev.saltworks.apps.ingest;

import dev.saltworks.api.Platform;
import dev.saltworks.connector.RunClock;
import dev.saltworks.connector.Throttle;
import dev.saltworks.fetch.FetchExecutor;
import dev.saltworks.fetch.local.LocalExecutor;
import dev.saltworks.fetch.spark.SparkExecutor;
import dev.saltworks.spec.SourceSpec;

/** Where a run makes its requests. */
public record Engine(String name, FetchExecutor executor) {
    /** Left to choose, it takes Spark wherever a master is set: on a session that we are given, and under spark-submit. */
    static Engine of(Platform platform, SourceSpec source) {
        Throttle throttle = new Throttle(source.rateLimit(), 0, RunClock.SYSTEM);
        boolean onSpark = switch (source.engine()) {
            case SPARK -> true;
            case LOCAL -> false;
            case AUTO -> platform.setting("spark.master").isPresent();
        };
        return onSpark
                ? new Engine("spark", new SparkExecutor(platform::spark, throttle, FetchExecutor.ROUND_LENGTH))
                : new Engine("local", new LocalExecutor(throttle, FetchExecutor.ROUND_LENGTH));
    }
}
