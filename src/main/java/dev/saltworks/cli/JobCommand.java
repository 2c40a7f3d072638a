package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.JobReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command about a job. */
abstract class JobCommand extends BaseCommand {
    static final String JOB = "A job's file: JSON, .pull, .job or .properties.";
    static final String UNIT = "Only these units, as in customerId=1,2.";

    @Option(names = "--now", paramLabel = "INSTANT", description = "Act as if it were this time.")
    @Nullable
    String now;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set or override a property.")
    Map<String, String> set = new LinkedHashMap<>();

    @Option(names = "--engine", paramLabel = "NAME", description = "What fetches and commits: local, spark or auto.")
    @Nullable
    String engine;

    /** The ingest application's input. */
    final Json input(String job) {
        return Json.object()
                .with("job", job)
                .with("set", engine == null ? set : Json.of(set).with(JobReader.ENGINE, engine))
                .with("now", now);
    }

    /** Parses {@code --unit NAME=VALUES} options. A name may be repeated. */
    static Json units(List<String> options) {
        Map<String, String> units = new LinkedHashMap<>();
        for (String option : options) {
            String[] parts = option.split("=", 2);
            if (parts.length < 2) {
                throw new RefusedException("--unit: \"" + option + "\" names no values. Write it as customerId=1,2.");
            }
            units.merge(parts[0], parts[1], (some, more) -> some + "," + more);
        }
        return Json.of(units);
    }
}
