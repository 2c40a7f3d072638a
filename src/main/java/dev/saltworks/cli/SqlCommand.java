package dev.saltworks.cli;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.apps.sql.Script;
import dev.saltworks.apps.sql.Step;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.DatasetFolder;
import dev.saltworks.lake.DatasetPath;
import dev.saltworks.lake.Lake;
import dev.saltworks.table.TableRows;
import dev.saltworks.table.spark.SparkRows;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Runs one statement over assets, and prints its rows.")
final class SqlCommand extends BaseCommand {
    private static final Comparator<DatasetPath> BY_VERSION = Comparator.<DatasetPath, String>comparing(
                    path -> Pattern.compile("\\d+")
                            .matcher(path.major())
                            .replaceAll(digits -> StringUtils.leftPad(digits.group(), 20, '0')))
            .thenComparingInt(DatasetPath::minor);

    @Parameters(paramLabel = "SQL", description = "Spark SQL, in which a dataset's name stands for its asset.")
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
        datasetsIn(Lake.of(platform)).forEach(imports::putIfAbsent);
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

    /** By name, the asset of each dataset that the statement names: its latest version's only one, or else its root. */
    private Map<String, String> datasetsIn(Lake lake) {
        Set<String> words = Pattern.compile("\\b[A-Za-z_]\\w*")
                .matcher(sql)
                .results()
                .map(word -> word.group().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        imports.keySet().forEach(alias -> words.remove(alias.toLowerCase(Locale.ROOT)));
        Map<String, String> found = new HashMap<>();
        for (DatasetFolder dataset : lake.datasets().stream()
                .sorted(Comparator.comparing(DatasetFolder::path, BY_VERSION))
                .toList()) {
            String alias = dataset.path().name().toLowerCase(Locale.ROOT).replaceAll("[.-]", "_");
            List<Asset> assets = words.contains(alias)
                    ? dataset.assets().stream()
                            .filter(asset -> asset.active().isPresent())
                            .toList()
                    : List.of();
            assets.stream()
                    .filter(asset -> assets.size() == 1
                            || asset.path().equals(dataset.path().asset("/")))
                    .forEach(asset -> found.put(alias, asset.path().toString()));
        }
        return found;
    }
}
