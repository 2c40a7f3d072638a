package dev.saltworks.cli;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.catalog.Lineage;
import dev.saltworks.input.Text;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Origin;
import dev.saltworks.lake.Revision;
import dev.saltworks.lake.Staleness;
import dev.saltworks.lake.engine.Tables;
import dev.saltworks.schema.DeltaSchema;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Describes an asset's revision: its rows, times, origin, lineage and schema.")
final class ShowCommand extends BaseCommand {
    @Parameters(paramLabel = "ASSET", description = ASSET)
    String path = "";

    @Override
    Json run(Platform platform) {
        AssetPath wanted = AssetPath.parse(path);
        Lake opened = Lake.of(platform);
        Asset asset = opened.asset(wanted);
        Tables.catchUp(platform, asset);
        Revision revision = asset.require(wanted.revision());
        Asset.Status status = asset.status().orElseThrow();
        List<AssetPath> causes =
                Staleness.causes(asset.path(), other -> opened.asset(other).status());
        return asset.describe(revision)
                .with("downstream", asset.downstream(revision))
                .withAll(Staleness.flags(
                        revision.number() == status.active(), revision.number() < status.firstKept(), causes));
    }

    static String producer(Json revision) {
        return revision.get("producerType").text().equals(Origin.APPLICATION)
                ? revision.get("application").text()
                : revision.get("producerType").text();
    }

    @Override
    void show(Json result, PrintWriter out) {
        out.println(Text.printable(result.get("path").text()) + ", revision " + result.get("revision") + " ("
                + Lineage.state(Optional.of(result)) + ")");
        TextTable details = new TextTable()
                .add("Rows", TextTable.count(result.get("rowCount").number(0)))
                .add("Published", result.get("publishTime").text())
                .add("Data time", result.get("dataTime").text());
        result.get("locations")
                .items()
                .forEach(each -> details.add(
                        "Location",
                        each.get("uri").text() + " (" + each.get("format").text()
                                + (each.has("version") ? " version " + each.get("version") : "") + ")"));
        details.add("Made by", producer(result));
        result.get("upstream").items().forEach(other -> details.add("Upstream", other.text()));
        result.get("downstream").items().forEach(other -> details.add("Downstream", other.text()));
        result.get("staleBecause")
                .items()
                .forEach(other -> details.add("Stale", other.text() + " has been superseded"));
        details.print(out, "  ");
        for (Json step : result.get("steps").items()) {
            out.println(Text.printable(
                    ("SQL of " + step.get("name").text() + "  " + TextTable.pairs(step.get("params"))).strip()));
            step.get("sql")
                    .text()
                    .strip()
                    .lines()
                    .forEach(line -> out.println("  " + Text.printable(line.replace("\t", "  "))));
        }
        if (!result.has("steps") && !result.get("arguments").members().isEmpty()) {
            out.println("Arguments");
            TextTable arguments = new TextTable(120);
            result.get("arguments").members().forEach((name, value) -> arguments.add(name, value.text()));
            arguments.print(out, "  ");
        }
        printSchema(result.get("schema"), out);
    }

    static void printSchema(Json schema, PrintWriter out) {
        out.println("Schema");
        TextTable table = new TextTable(160);
        schema.get("fields")
                .items()
                .forEach(field -> table.add(field.get("name").text(), DeltaSchema.sql(field.get("type"))));
        table.print(out, "  ");
    }
}
