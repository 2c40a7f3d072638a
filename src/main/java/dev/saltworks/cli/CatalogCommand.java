package dev.saltworks.cli;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.Text;
import dev.saltworks.lake.DatasetFolder;
import dev.saltworks.lake.DatasetPath;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Revision;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.lake.spark.Registration;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The catalog commands that write to the lake. The index picks their changes up at its next sync. */
@Command(
        name = "catalog",
        description = "Datasets, assets, their history and their lineage.",
        subcommands = {
            CatalogQuery.Listing.class, CatalogQuery.Search.class, CatalogQuery.History.class, CatalogQuery.Graph.class,
            CatalogCommand.Register.class, CatalogCommand.Expire.class, CatalogCommand.Restore.class,
                    CatalogQuery.Sync.class
        })
final class CatalogCommand {
    private static Json published(Revision revision) {
        return Json.object().with("assets", List.of(revision.path())).with("rowCount", revision.rowCount());
    }

    private static String revision(Json result) {
        return Text.printable(result.get("assets").items().get(0).text()) + " ("
                + TextTable.count(result.get("rowCount").number(0), "row") + ")";
    }

    @Command(
            name = "register",
            description = {
                "Describes a dataset, or makes data an asset where it lies.",
                "With a :REVISION, the locations are added to it as copies to fall back on."
            })
    static final class Register extends BaseCommand {
        @Parameters(
                index = "0",
                paramLabel = "DATASET|ASSET",
                description = "NAME:MAJOR:MINOR, and :/PATH for an asset.")
        String path = "";

        @Parameters(
                index = "1..*",
                paramLabel = "[FORMAT=]URI",
                description = "The asset's locations, in the order to try them: delta, parquet, csv or jsonl.")
        List<String> locations = new ArrayList<>();

        @Option(names = "--author", paramLabel = "TEXT", description = "Who owns the dataset.")
        @Nullable
        String author;

        @Option(names = "--team", paramLabel = "TEXT", description = "The team that owns it.")
        @Nullable
        String team;

        @Option(names = "--description", paramLabel = "TEXT", description = "What it holds.")
        @Nullable
        String description;

        @Option(names = "--data-time", paramLabel = "TIME", description = "The time that the asset's data is for.")
        @Nullable
        String dataTime;

        @Option(
                names = "--schema",
                paramLabel = "SQL",
                description =
                        "The columns of CSV or JSON lines, as in 'id BIGINT, day DATE'. Without it CSV is all text.")
        @Nullable
        String schema;

        @Option(names = "--option", paramLabel = "KEY=VALUE", description = "An option of Spark's CSV or JSON reader.")
        Map<String, String> options = new LinkedHashMap<>();

        @Override
        Json run(Platform platform) {
            boolean isDataset = DatasetPath.looksLike(path);
            AssetPath asset = AssetPath.parse(isDataset ? path + ":/" : path);
            if (isDataset != locations.isEmpty()) {
                throw new RefusedException(
                        isDataset
                                ? path + " is a dataset, and only an asset has locations. Add its path, as in " + asset
                                        + "."
                                : "Say where the data of " + path + " lies, after its path.");
            }
            Optional<Instant> time = time("--data-time", dataTime);
            Json result = Json.object();
            if (!isDataset) {
                Registration registration = new Registration(platform, options);
                result = published(
                                asset.revision() == null
                                        ? registration.register(asset, locations, Optional.ofNullable(schema), time)
                                        : registration.addCopies(asset, locations))
                        .with("warnings", registration.warnings());
            }
            Lake.of(platform)
                    .dataset(DatasetPath.of(asset))
                    .update(
                            Instant.now().truncatedTo(ChronoUnit.MILLIS),
                            platform::stopping,
                            entry -> entry.described(
                                    Optional.ofNullable(author),
                                    Optional.ofNullable(description),
                                    Optional.ofNullable(team)));
            return result.with("dataset", DatasetPath.of(asset));
        }

        @Override
        void show(Json result, PrintWriter out) {
            out.println("Registered "
                    + (result.has("assets")
                            ? revision(result)
                            : result.get("dataset").text()));
        }
    }

    @Command(name = "expire", description = "Closes a dataset to new assets and revisions. What it has stays readable.")
    static final class Expire extends BaseCommand {
        @Parameters(paramLabel = "DATASET", description = "NAME:MAJOR:MINOR")
        String path = "";

        @Option(names = "--at", paramLabel = "TIME", description = "When. Default: now.")
        @Nullable
        String at;

        @Option(names = "--never", description = "Open it again.")
        boolean never;

        @Override
        Json run(Platform platform) {
            DatasetFolder dataset = Lake.of(platform).dataset(DatasetPath.parse(path));
            if (never && at != null) {
                throw new RefusedException("--at and --never contradict each other. Keep one.");
            }
            Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            Optional<Instant> time =
                    never ? Optional.empty() : Optional.of(time("--at", at).orElse(now));
            if (dataset.entry().isEmpty()) {
                throw new FailedException("There is no dataset " + path + ". List them with: saltworks catalog list");
            }
            dataset.update(now, platform::stopping, entry -> entry.expiring(time));
            return Json.object().with("dataset", path).with("expirationTime", time.orElse(null));
        }

        @Override
        void show(Json result, PrintWriter out) {
            out.println(path
                    + (never
                            ? " does not expire."
                            : " takes nothing new from "
                                    + result.get("expirationTime").text() + "."));
        }
    }

    @Command(
            name = "restore",
            description = "Publishes an older revision's rows as the newest. An ingest's coverage goes back with them.")
    static final class Restore extends BaseCommand {
        @Parameters(paramLabel = "ASSET:REVISION", description = "The revision to go back to.")
        String path = "";

        @Override
        Json run(Platform platform) {
            return published(new Assets(platform).restore(AssetPath.parse(path)));
        }

        @Override
        void show(Json result, PrintWriter out) {
            out.println("Restored as " + revision(result));
        }
    }
}
