package dev.saltworks.web;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.catalog.Catalog;
import dev.saltworks.catalog.Lineage;
import dev.saltworks.catalog.Slice;
import dev.saltworks.lake.DatasetPath;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.table.spark.SparkTypes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The routes for datasets and assets. */
record LakeRoutes(Services services) {
    private static final String ASSET = "NAME:MAJOR:MINOR:/PATH, with :REVISION for an older one";
    private static final int SAMPLE_ROWS = 20;
    private static final int LINEAGE_STEPS = 3;
    private static final int LINEAGE_NODES = 40;

    List<Route> all() {
        return List.of(
                Route.get("/datasets", this::datasets, "datasets")
                        .summary("Lists or searches the datasets.")
                        .parameter("q", "Words that must all occur")
                        .paged(),
                Route.get("/dataset", this::dataset, "dataset")
                        .summary("A dataset with its versions, schema and assets.")
                        .parameter("path*", "NAME:MAJOR:MINOR")
                        .paged(),
                Route.get("/asset", this::asset, "asset")
                        .summary("A revision with its lineage and its asset's history.")
                        .parameter("path*", ASSET)
                        .paged(),
                Route.get("/asset/rows", this::rows, "rows")
                        .summary("A revision's first rows. This starts Spark.")
                        .parameter("path*", ASSET));
    }

    private Json datasets(RequestParameters params) {
        return params.paged("datasets", slice -> services.catalog().datasets(params.words(), slice));
    }

    private Json dataset(RequestParameters params) {
        DatasetPath path = DatasetPath.parse(params.required("path"));
        Json dataset = services.catalog().dataset(path);
        return dataset.with("versions", services.catalog().versions(path.name()))
                .with("columns", columns(dataset.get("schema")))
                .withAll(params.paged("assets", slice -> services.catalog().assets(path, slice)));
    }

    private Json asset(RequestParameters params) {
        AssetPath path = AssetPath.parse(params.required("path"));
        Catalog catalog = services.catalog();
        // A link from a task that has only just ended may be ahead of the index.
        if (catalog.revision(path).isEmpty()) {
            services.lake().asset(path).require(path.revision());
            catalog.sync(services.platform(), false);
        }
        Lineage lineage = Lineage.of(catalog, path, LINEAGE_STEPS, LINEAGE_NODES);
        Json revision = catalog.revision(lineage.start()).orElseThrow();
        return revision.with("dataset", DatasetPath.of(path))
                .with("columns", columns(revision.get("schema")))
                .with("downstream", catalog.downstream(lineage.start(), new Slice(0, RequestParameters.PAGE_SIZE)))
                .with("lineage", lineage.toJson())
                .with("jobs", services.lake().asset(path).jobs())
                .withAll(params.paged("revisions", slice -> catalog.history(path, slice)));
    }

    private Json rows(RequestParameters params) {
        AssetPath path = AssetPath.parse(params.required("path"));
        Dataset<Row> rows = new Assets(services.platform()).load(path).rows();
        return Json.object()
                .with("path", path)
                .with("columns", List.of(rows.columns()))
                .with(
                        "rows",
                        rows.limit(SAMPLE_ROWS).collectAsList().stream()
                                .map(SparkTypes::plain)
                                .toList());
    }

    private static List<Json> columns(Json schema) {
        return schema.isNull()
                ? List.of()
                : Stream.of(SparkTypes.fromJson(schema).fields())
                        .map(field -> Json.object()
                                .with("name", field.name())
                                .with("type", field.dataType().catalogString()))
                        .toList();
    }
}
