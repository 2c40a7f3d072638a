package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.catalog.Database;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.Execution;
import dev.saltworks.pipeline.ExecutionRunner;
import dev.saltworks.pipeline.ScheduleTrigger;
import dev.saltworks.web.Access;
import dev.saltworks.web.Services;
import dev.saltworks.web.WebConsole;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Serves the web console, ticks the schedulers and runs executions, until it is stopped.")
final class ServeCommand extends ControlPlaneCommand {
    static final int PORT = 8642;

    private static final Duration TICK = Duration.ofSeconds(5);

    @Option(names = "--port", paramLabel = "N", description = "The console's port, or 0 for any. Default: 8642.")
    int port = PORT;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "Where to listen. Any but loopback needs SALTWORKS_TOKEN. Default: 127.0.0.1.")
    String host = "127.0.0.1";

    @Option(names = "--allow-host", paramLabel = "NAME", description = "A name by which the console may be reached.")
    List<String> names = new ArrayList<>();

    private Instant nextTick = Instant.MIN;
    private List<String> faults = List.of();

    @Override
    Json run(Platform platform) {
        Access access =
                new Access(host, port, platform.environment("SALTWORKS_TOKEN").orElse(""), names);
        Definitions first = definitions(platform);
        Database database = database(platform);
        ExecutionRunner runner = runner(platform, database);
        boolean onAirflow = airflow(platform).isPresent();
        try (WebConsole console = WebConsole.start(
                new Services(platform, database, () -> definitions(platform), CLOCK, onAirflow), access)) {
            platform.progress()
                    .event("Serving " + TextTable.count(first.pipelines().size(), "pipeline") + " and "
                            + TextTable.count(first.schedulers().size(), "scheduler") + (onAirflow ? " on Airflow" : "")
                            + ". Stop with Ctrl-C.");
            platform.progress().event("The console is at " + console.address());
            runner.serve(() -> {
                if (CLOCK.instant().isAfter(nextTick)) {
                    nextTick = CLOCK.instant().plus(TICK);
                    tick(platform, new ScheduleTrigger(database), onAirflow);
                }
            });
        }
        return Json.object();
    }

    /** Reloads the definitions. While one is invalid, nothing new is scheduled, but running executions go on. */
    private void tick(Platform platform, ScheduleTrigger trigger, boolean onAirflow) {
        try {
            for (Execution made : trigger.tick(definitions(platform), CLOCK.instant(), onAirflow)) {
                Json summary = made.summary();
                platform.progress()
                        .event("Execution " + made.id() + " is due at "
                                + summary.get("due").text() + " by "
                                + summary.get("scheduler").text());
                made.errors().forEach(error -> platform.progress().event("error: " + error));
            }
            faults = List.of();
        } catch (RefusedException e) {
            if (!e.faults().equals(faults)) {
                e.faults()
                        .forEach(fault -> platform.progress()
                                .event("error: " + fault + " Nothing is scheduled until this is fixed."));
            }
            faults = e.faults();
        }
    }
}
