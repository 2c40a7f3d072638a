package dev.saltworks.cli;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.lake.engine.Tables;
import dev.saltworks.runtime.Launcher;
import dev.saltworks.table.TableRows;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "cat", description = "Prints an asset's rows, with numbers exact.")
final class CatCommand extends BaseCommand {
    @Parameters(paramLabel = "ASSET", description = ASSET)
    String path = "";

    @Option(names = "--limit", paramLabel = "N", description = RowPrinter.LIMIT)
    @Nullable
    Integer limit;

    @Option(names = "--format", paramLabel = "FORMAT", description = "jsonl (the default), csv or table.")
    RowPrinter.Format format = RowPrinter.Format.JSONL;

    @Override
    Json run(Platform platform) {
        RowPrinter printer = new RowPrinter(format, limit);
        TableRows rows = Tables.rows(platform, AssetPath.parse(path));
        platform.progress().status("");
        return printer.print(rows, out());
    }

    @Override
    void showJson(Json result, PrintWriter out) {
        if (Launcher.exitCode(result) != 0) {
            out.println(result);
        }
    }
}
