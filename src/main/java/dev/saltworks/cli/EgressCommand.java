package dev.saltworks.cli;

import static dev.saltworks.cli.IngestCommand.nonZero;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.runtime.Launcher;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "egress", description = "Sends the rows of a job's payload that have not been acknowledged yet.")
final class EgressCommand extends JobCommand {
    @Parameters(paramLabel = "JOB", description = JOB)
    String job = "";

    @Option(names = "--dry-run", description = "Send nothing: count what is due, and show the first request.")
    boolean dryRun;

    @Override
    Json run(Platform platform) {
        return Launcher.run("egress", platform, input(job).with("dryRun", dryRun));
    }

    @Override
    void show(Json result, PrintWriter out) {
        if (!result.has("batches")) {
            return;
        }
        String outcome = result.get("status").text().equals("failed") ? "Failed" : "Succeeded";
        String receipts = result.get("assets").items().stream()
                .map(Json::text)
                .findFirst()
                .orElse("none");
        out.println(dryRun ? "Nothing was sent." : outcome + ". Receipts: " + receipts);
        String rows = nonZero(result.get("rows"), "payload", "outside", "sentBefore", "due", "acknowledged", "failed");
        String batches = nonZero(result.get("batches"), "planned", "acknowledged", "rejected", "unknown", "unsent");
        new TextTable()
                .add("Payload", rows.replace(" payload", " rows").replace("sentBefore", "sent before"))
                .add("Batches", batches)
                .print(out, "  ");
        if (result.has("request")) {
            out.println();
            PreviewCommand.print(result.get("request"), out);
        }
    }
}
