package dev.saltworks.web;

import dev.saltworks.api.Platform;
import dev.saltworks.catalog.Catalog;
import dev.saltworks.catalog.Database;
import dev.saltworks.lake.Lake;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.Executions;
import java.time.InstantSource;
import java.util.function.Supplier;

/**
 * The web console's dependencies.
 *
 * @param definitions reloaded on each use
 * @param onAirflow whether new executions go to Airflow
 */
public record Services(
        Platform platform,
        Database database,
        Supplier<Definitions> definitions,
        InstantSource clock,
        boolean onAirflow) {
    Catalog catalog() {
        return new Catalog(database);
    }

    Executions executions() {
        return new Executions(database, clock);
    }

    Lake lake() {
        return Lake.of(platform);
    }
}
