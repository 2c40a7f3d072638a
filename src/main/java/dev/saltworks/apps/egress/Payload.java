package dev.saltworks.apps.egress;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.format.Body;
import dev.saltworks.format.MalformedBodyException;
import dev.saltworks.lake.DataFiles;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.plan.Planner;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.Planning;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import dev.saltworks.table.spark.SparkTypes;
import dev.saltworks.template.Template;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** Reads a payload on the executors, and gives each row its work unit. */
final class Payload {
    private final Platform platform;
    private final SparkSession session;

    private final Planning planning;
    private final EgressSpec egress;

    private record Part(StoragePath file, RowRouter router) implements Serializable {}

    Payload(Platform platform, SparkSession session, Planning planning, EgressSpec egress) {
        this.session = session;
        this.platform = platform;

        this.planning = planning;
        this.egress = egress;
    }

    /** The columns of {@link RowRouter#COLUMNS}, and {@code position}, which increases in the payload's order. */
    Dataset<Row> rows() {
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());
        JavaRDD<Row> rows = spark.emptyRDD();
        List<Part> parts = new ArrayList<>();
        for (Map.Entry<String, List<WorkUnit>> path : byPath().entrySet()) {
            RowRouter router = RowRouter.of(planning.request().spec(), egress, path.getKey(), path.getValue());
            Optional<Dataset<Row>> table = open(path.getKey(), file -> parts.add(new Part(file, router)));
            if (table.isPresent()) {
                StructType schema = table.get().schema();
                egress.fields().stream()
                        .filter(field -> !List.of(schema.fieldNames()).contains(field) && !field.contains("."))
                        .findFirst()
                        .ifPresent(field -> {
                            throw new RefusedException(
                                    Setting.SECONDARY_INPUT + ": " + path.getKey() + " has no field \"" + field
                                            + "\". Name some of: " + String.join(", ", schema.fieldNames()) + ".");
                        });
                rows = rows.union(table.get().javaRDD().map(row -> router.route(SparkTypes.plain(row), Set.of())));
            }
        }
        if (!parts.isEmpty()) {
            rows = rows.union(spark.parallelize(parts, Math.min(parts.size(), 4 * spark.defaultParallelism()))
                    .flatMap(Payload::read));
        }
        return session.createDataFrame(rows, StructType.fromDDL(RowRouter.COLUMNS))
                .withColumn("position", functions.monotonically_increasing_id());
    }

    private Map<String, List<WorkUnit>> byPath() {
        IngestRequest request = planning.request();
        Map<String, List<WorkUnit>> byPath = new LinkedHashMap<>();
        for (WorkUnit work : Planner.grid(request.spec().planSpec(), planning.units(), request.now())) {
            RequestVariables bindings = RequestVariables.of(request.spec(), true, work);
            for (String name : egress.path().variables()) {
                if (Stream.of(Objects.requireNonNullElse(bindings.text(name), "")
                                        .split("/", -1))
                                .anyMatch(step -> step.matches("\\.\\.?"))
                        || bindings.render(Template.ofVariables("{{" + name + "}}"))
                                .matches("/*")) {
                    throw new RefusedException(Setting.SECONDARY_INPUT + ": in " + work + ", {{" + name
                            + "}} is empty or would lead out of the payload's folder. Remove that unit.");
                }
            }
            byPath.computeIfAbsent(bindings.render(egress.path()), path -> new ArrayList<>())
                    .add(work);
        }
        return byPath;
    }

    /** Opens an asset, Delta or Parquet, and passes other files to {@code files}. A templated path may be missing. */
    private Optional<Dataset<Row>> open(String path, Consumer<StoragePath> files) {
        boolean optional = !egress.path().variables().isEmpty();
        try {
            if (AssetPath.looksLike(path)) {
                AssetPath asset = AssetPath.parse(path);
                if (optional
                        && Lake.of(platform)
                                .asset(asset)
                                .revision(asset.revision())
                                .isEmpty()) {
                    return Optional.empty();
                }
                Assets.Loaded loaded = new Assets(platform).load(asset);
                planning.addUpstream(loaded.revision().path());
                return Optional.of(loaded.rows());
            }
            StoragePath location = planning.request().files().apply(path);
            if (!location.exists()) {
                if (optional) {
                    return Optional.empty();
                }
                throw new RefusedException(Setting.SECONDARY_INPUT + ": " + path
                        + " does not exist. Give a file, a folder or an asset path.");
            }
            Optional<Dataset<Row>> table = Assets.loadFiles(platform, location);
            if (table.isEmpty()) {
                DataFiles.within(location).forEach(files);
            }
            return table;
        } catch (IOException | UncheckedIOException | FailedException e) {
            throw new RefusedException(Setting.SECONDARY_INPUT + ": " + path + " cannot be read: " + e.getMessage());
        }
    }

    /** Any read warning fails the run, since rows that were sent cannot be taken back. */
    private static Iterator<Row> read(Part part) throws IOException {
        List<String> warnings = new ArrayList<>();
        try {
            Body body = DataFiles.read(part.file(), List.of(), warnings::add);
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> body.close());
            if (warnings.isEmpty()) {
                Set<String> texts = DataFiles.isCsv(part.file()) ? textColumns(body) : Set.of();
                return IteratorUtils.transformedIterator(
                        body.records().records(), record -> part.router().route(record, texts));
            }
        } catch (MalformedBodyException | FailedException e) {
            warnings.add(part.file() + " cannot be read: " + e.getMessage() + ".");
        }
        throw new FailedException(Setting.SECONDARY_INPUT + ": " + warnings.get(0)
                + " Nothing was sent. Mend the file, or ingest it first and send the asset.");
    }

    /** CSV is typed cell by cell, but in a column that has {@code 00501}, {@code 90210} is text too. */
    private static Set<String> textColumns(Body body) throws IOException {
        Set<String> texts = new HashSet<>();
        body.records()
                .drain(
                        Long.MAX_VALUE,
                        record -> record.forEach((name, cell) -> {
                            if (cell instanceof String) {
                                texts.add(name);
                            }
                        }));
        return texts;
    }
}
