package dev.saltworks.apps.ingest;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.PropertySuggestions;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.Page;
import dev.saltworks.plan.Windows;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.Planning;
import dev.saltworks.schema.CsvColumnProfiler;
import dev.saltworks.schema.ObservedTypes;
import dev.saltworks.schema.SchemaEvolution;
import dev.saltworks.schema.Type;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.Interval;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.transform.DerivedFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Sends a job's first request, and shows what came. It writes nothing to the lake and starts no Spark. */
public final class Preview {
    /** The records that the schema and the suggestions are taken from. */
    private static final int EXAMINED = 1000;

    private Preview() {}

    public static Json of(Platform platform, IngestRequest request, int limit) {
        StreamSpec spec = request.spec();
        if (request.job().egress().isPresent()) {
            throw new RefusedException(
                    "This job has a payload, and a preview would send some of it. See its first request with: saltworks egress --dry-run JOB");
        }
        Planning planning = Planning.of(platform, request);
        WorkUnit work = firstWork(planning);
        Connector source = planning.connector();
        Credentials credentials = planning.credentialsProvider().credentials();
        Json result = Json.object().with("request", source.describe(work, credentials));
        Set<String> warnings = new LinkedHashSet<>(planning.warnings());
        List<String> errors = new ArrayList<>();
        try (Page page = source.peek(credentials, work, errors::add)) {
            warnings.addAll(page.warnings());
            List<Map<String, Object>> records = new ArrayList<>();
            DerivedFields derivedFields = new DerivedFields(spec.columns(), request.now());
            page.body()
                    .records()
                    .drain(
                            EXAMINED,
                            raw -> records.add(
                                    derivedFields.apply(raw, page.body().envelope(), page.variables(), warnings::add)));
            ObservedTypes observed = ObservedTypes.ofColumns(page.body().types());
            CsvColumnProfiler csv = new CsvColumnProfiler(
                    spec.decoding().csv().cells(), spec.columns().declared());
            records.forEach(record -> observed.add(page.body().csv() == null ? record : csv.add(record)));
            warnings.addAll(csv.warnings(Type.Struct.EMPTY));
            SchemaEvolution.Result columns = SchemaEvolution.of(
                    Type.Struct.EMPTY, observed, spec.columns().declared(), ObservedTypes::new);
            warnings.addAll(columns.warnings());
            columns.tooWide().ifPresent(warnings::add);
            result = result.with("rowsInPage", page.body().records().size())
                    .with("total", page.total())
                    .with("hasNextPage", page.next() != null)
                    .with("records", records.subList(0, Math.min(limit, records.size())))
                    .with(
                            "schema",
                            columns.columns().fields().stream()
                                    .map(field -> Json.object()
                                            .with("name", field.name())
                                            .with("type", field.type()))
                                    .toList())
                    .with("suggestions", PropertySuggestions.of(spec, page, records));
        } catch (FailedException | FetchSuspendedException | IOException e) {
            errors.add(e.getMessage());
        }
        return credentials
                .secrets()
                .redact(result.with("status", errors.isEmpty() ? "succeeded" : "failed")
                        .with("warnings", warnings)
                        .with("errors", errors));
    }

    /** What the next run would read first or, if it has nothing to do, the last window of the first unit. */
    private static WorkUnit firstWork(Planning planning) {
        if (!planning.plan().units().isEmpty()) {
            return planning.plan().units().get(0);
        }
        Optional<WorkUnit> last = planning.listed()
                .flatMap(all -> all.stream()
                        .max(Comparator.comparingLong(work -> work.interval().low())));
        if (last.isPresent()) {
            return last.get();
        }
        Windows windows =
                new Windows(planning.spec().planSpec(), planning.request().now());
        List<Interval> all = windows.touching(windows.range());
        if (all.isEmpty() || planning.units().isEmpty()) {
            throw new RefusedException(
                    "The job has no work unit, so there is nothing to preview. Check its units or files, and the range of "
                            + Setting.TIME_RANGE + ".");
        }
        return new WorkUnit(planning.units().get(0), all.get(all.size() - 1));
    }
}
