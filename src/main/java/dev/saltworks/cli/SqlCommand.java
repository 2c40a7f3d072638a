package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.apps.sql.Script;
import dev.saltworks.apps.sql.Step;
import dev.saltworks.table.TableRows;
import dev.saltworks.table.spark.SparkRows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Runs one statement over assets, and prints its rows.")
final class SqlCommand extends BaseCommand {
    @Parameters(paramLabel = "SQL", description = "Spark SQL.")
    String sql = "";

    @Option(names = "--import", paramLabel = "ALIAS=ASSET", description = "An asset, as a table of that name.")
    Map<String, String> imports = new LinkedHashMap<>();

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "The text to bind to :NAME.")
    Map<String, String> params = new LinkedHashMap<>();

    @Option(names = "--limit", paramLabel = "N", description = RowPrinter.LIMIT)
    @Nullable
    Integer limit;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), jsonl or csv.")
    RowPrinter.Format format = RowPrinter.Format.TABLE;

    @Override
    Json run(Platform platform) {
        RowPrinter printer = new RowPrinter(format, limit);
        Json step = Json.object()
                .with("sql", sql)
                .with("params", params)
                .with(
                        "imports",
                        imports.entrySet().stream()
                                .map(each -> Map.of("alias", each.getKey(), "asset", each.getValue()))
                                .toList());
        TableRows rows = new SparkRows(new Script(platform)
                .run(Step.all(platform, Json.object().with("steps", List.of(step)))
                        .get(0))
                .rows());
        platform.progress().status("");
        return json ? printer.toJson(rows) : printer.print(rows, out());
    }
}
