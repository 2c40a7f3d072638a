package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.runtime.Launcher;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Runs any Data Application, and prints its JSON.")
final class RunCommand extends BaseCommand {
    @Parameters(index = "0", paramLabel = "APP", description = "A folder of apps/, such as ingest, or a class.")
    String application = "";

    @Parameters(index = "1", paramLabel = "INPUT", description = "A JSON object, or a file that holds one.")
    String input = "";

    @Override
    Json run(Platform platform) {
        json = true;
        return Launcher.run(application, platform, Launcher.input(application, input, platform));
    }
}
