package dev.saltworks.cli;

import dev.saltworks.api.Platform;
import dev.saltworks.catalog.Database;
import dev.saltworks.runtime.Config;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that uses the control plane's database. */
abstract class DatabaseCommand extends BaseCommand {
    @Option(
            names = "--catalog",
            paramLabel = "JDBC_URL",
            description = "The database. Default: SALTWORKS_CATALOG, else config/config.json, else SQLite in the lake.")
    @Nullable
    String url;

    final Database database(Platform platform) {
        return Database.open(Config.find(url, "catalog").orElseGet(() -> Database.defaultUrl(platform)));
    }
}
