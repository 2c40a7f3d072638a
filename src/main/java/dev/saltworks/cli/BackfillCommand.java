package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.runtime.Launcher;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backfill",
        description = "Reads a range again, whatever is covered. An unfinished one goes on where it stopped.")
final class BackfillCommand extends JobCommand {
    @Parameters(paramLabel = "JOB", description = JOB)
    String job = "";

    @Option(names = "--from", required = true, paramLabel = "TIME", description = "The start, such as 2024-06-01.")
    String from = "";

    @Option(names = "--to", required = true, paramLabel = "TIME", description = "The end, which is left out.")
    String to = "";

    @Option(names = "--unit", paramLabel = "NAME=VALUES", description = UNIT)
    List<String> units = new ArrayList<>();

    @Override
    Json run(Platform platform) {
        return Launcher.run(
                "ingest",
                platform,
                input(job).with("backfill", Map.of("from", from, "to", to)).with("units", units(units)));
    }

    @Override
    void show(Json result, PrintWriter out) {
        IngestCommand.print(result, out);
    }
}
