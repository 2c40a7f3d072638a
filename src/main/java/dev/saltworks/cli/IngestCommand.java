package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.runtime.Launcher;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "ingest", description = "Reads what a job has not read yet, and publishes it as a revision.")
final class IngestCommand extends JobCommand {
    @Parameters(paramLabel = "JOB", description = JOB)
    String job = "";

    @Override
    Json run(Platform platform) {
        return Launcher.run("ingest", platform, input(job));
    }

    @Override
    void show(Json result, PrintWriter out) {
        IngestSummary.print(result, out);
    }
}
