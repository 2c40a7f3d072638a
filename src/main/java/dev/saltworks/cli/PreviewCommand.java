package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.apps.ingest.Preview;
import dev.saltworks.input.Text;
import dev.saltworks.run.SourceRequest;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "preview",
        description = "Sends each stream's first request, and shows its records, their schema and what the file lacks.")
final class PreviewCommand extends JobCommand {
    @Parameters(paramLabel = "JOB", description = JOB)
    String job = "";

    @Option(names = "--limit", paramLabel = "N", description = "How many records to show. Default: 5.")
    int limit = 5;

    @Override
    Json run(Platform platform) {
        return Preview.of(platform, SourceRequest.read(platform, input(job)), Math.max(0, limit));
    }

    static void print(Json request, PrintWriter out) {
        out.println(Text.printable(
                request.get("method").text() + " " + request.get("url").text()));
        TextTable sent = new TextTable();
        request.get("headers").members().forEach((name, value) -> sent.add(name + ": " + value.text()));
        (request.has("body") ? sent.add(request.get("body").toString()) : sent).print(out, "  ");
    }

    @Override
    void show(Json result, PrintWriter out) {
        showEach(result, out, (stream, own) -> show(own, stream.isEmpty() ? "job" : "stream", out));
    }

    private static void show(Json result, String what, PrintWriter out) {
        if (result.has("request")) {
            print(result.get("request"), out);
        }
        if (!result.has("records")) {
            return;
        }
        out.println("\n" + TextTable.count(result.get("rowsInPage").number(0), "record")
                + (result.has("total")
                        ? " of " + TextTable.count(result.get("total").number(0))
                        : "")
                + (Boolean.TRUE.equals(result.get("hasNextPage").value())
                        ? ", and a next page"
                        : ", after which the " + what + " would stop"));
        TextTable records = new TextTable(200);
        result.get("records").items().forEach(record -> records.add(record.toString()));
        records.print(out, "  ");
        if (!result.get("schema").items().isEmpty()) {
            out.println("\nSchema");
        }
        TextTable schema = new TextTable(160);
        result.get("schema")
                .items()
                .forEach(column ->
                        schema.add(column.get("name").text(), column.get("type").text()));
        schema.print(out, "  ");
        if (!result.get("suggestions").items().isEmpty()) {
            out.println("\nThe " + what + " may want");
            TextTable suggestions = new TextTable();
            result.get("suggestions")
                    .items()
                    .forEach(each -> suggestions.add(
                            (what.equals("job")
                                            ? each.get("property").toString()
                                            : each.get("property").text()) + ": " + each.get("value"),
                            each.get("reason").text()));
            suggestions.print(out, "  ");
        }
    }
}
