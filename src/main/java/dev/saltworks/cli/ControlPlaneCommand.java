package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.catalog.Database;
import dev.saltworks.pipeline.Airflow;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.Execution;
import dev.saltworks.pipeline.ExecutionRunner;
import dev.saltworks.pipeline.RunState;
import dev.saltworks.runtime.Config;
import dev.saltworks.store.StoragePath;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command about pipelines, executions or schedulers. */
abstract class ControlPlaneCommand extends DatabaseCommand {
    static final InstantSource CLOCK = InstantSource.tick(InstantSource.system(), Duration.ofMillis(1));

    @Option(
            names = "--config",
            paramLabel = "FOLDER",
            description =
                    "Holds pipelines/ and schedulers/. Default: SALTWORKS_CONFIG, else ./config, else the checkout's.")
    @Nullable
    String config;

    @Option(
            names = "--airflow",
            paramLabel = "URL",
            description = "Run on this Airflow. Default: SALTWORKS_AIRFLOW, else config/config.json, else embedded.")
    @Nullable
    String airflowUrl;

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "How many tasks the embedded runner runs at once. Default: 4.")
    int parallel = 4;

    final Definitions definitions(Platform platform) {
        String fallback = Files.isDirectory(Path.of("config", "pipelines"))
                ? "config"
                : platform.setting("saltworks.home").orElse(".") + "/config";
        StoragePath folder = StoragePath.of(Config.find(config, "config").orElse(fallback), platform::hadoop);
        if (!folder.child("pipelines").exists()) {
            throw new RefusedException(folder + " has no folder pipelines/. Name the one that holds it with --config.");
        }
        return Definitions.load(platform, folder);
    }

    final Optional<Airflow> airflow(Platform platform) {
        return Config.find(airflowUrl, "airflow").map(address -> new Airflow(address, platform));
    }

    final ExecutionRunner runner(Platform platform, Database database) {
        if (parallel < 1) {
            throw new RefusedException("--parallel: " + parallel + " is below 1. Give a number of tasks.");
        }
        return new ExecutionRunner(platform, database, CLOCK, parallel, airflow(platform));
    }

    /** The result of {@code --wait}: failed unless every execution succeeded. */
    static Json outcome(List<Execution> executions) {
        List<String> errors = executions.stream()
                .filter(each -> each.state() != RunState.SUCCEEDED)
                .flatMap(each -> each.errors().isEmpty()
                        ? Stream.of("Execution " + each.id() + " is " + each.state() + ".")
                        : each.errors().stream())
                .toList();
        return Json.object()
                .with("status", errors.isEmpty() ? "succeeded" : "failed")
                .with("errors", errors);
    }

    static void printExecutions(Json executions, PrintWriter out) {
        TextTable table = new TextTable(80).add("ID", "STATE", "CATEGORY", "SCHEDULER", "DUE", "CREATED", "CONTEXT");
        for (Json each : executions.items()) {
            table.add(
                    each.get("id").text(),
                    each.get("state").text(),
                    each.get("category").text(),
                    each.get("scheduler").text(""),
                    each.get("due").text(""),
                    each.get("createTime").text().replaceFirst("\\.\\d+", ""),
                    TextTable.pairs(each.get("context")));
        }
        table.print(out, "");
    }
}
