package dev.saltworks.run;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Secrets;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Provenance;
import dev.saltworks.lake.Revision;
import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.UnitSpec;
import dev.saltworks.state.WorkUnit;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** What a run did: its result, and with the timeline of its fragments the record that stays in the lake. */
public final class RunRecord {
    /** The result names this many failed work units; the job's state keeps each unit's last error. */
    private static final int MAX_ERRORS = 20;

    private static final int MAX_SCHEMA_CHANGES = 50;

    private final IngestRequest request;
    private final Asset asset;
    private final String runId;
    private final String engine;
    private final Set<String> notified;
    private final long began = System.nanoTime();
    private final Instant runTime = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    private final List<String> schemaWarnings = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<String> errors = new ArrayList<>();
    private final Map<String, Long> units = zeros("planned", "succeeded", "failed", "deferred", "skipped");
    private final Map<String, Long> rows =
            zeros("fetched", "inserted", "updated", "unchanged", "deleted", "rescued", "rejected", "total");
    private final Map<String, BigDecimal> seconds = new LinkedHashMap<>();
    private final Map<String, Json> nested = new LinkedHashMap<>();
    private List<WorkUnit> work = List.of();
    private @Nullable FetchResult fetched;
    private long phaseBegan = began;
    private boolean published;
    private @Nullable String handOverReason;
    private Json overrides = Json.object();

    RunRecord(IngestRequest request, Asset asset, String engine, Set<String> notified) {
        this.notified = notified;
        this.engine = engine;
        this.request = request;
        this.asset = asset;
        this.runId = Provenance.newRunId(request.now());
        Stream.of("plan", "fetch", "commit").forEach(phase -> seconds.put(phase, BigDecimal.ZERO));
    }

    /** The result of a run that failed before it had a record. */
    public static Json failedResult(IngestRequest request, List<String> errors) {
        return Json.object()
                .with("status", "failed")
                .with("assets", List.of())
                .with("warnings", List.of())
                .with("errors", errors.stream().map(request.spec()::forUser).toList());
    }

    private static Map<String, Long> zeros(String... names) {
        Map<String, Long> zeros = new LinkedHashMap<>();
        Stream.of(names).forEach(name -> zeros.put(name, 0L));
        return zeros;
    }

    public String runId() {
        return runId;
    }

    /** The run's own clock, which starts at its "now". */
    private Instant time() {
        return request.now().plusMillis(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    }

    private void endPhase(String name) {
        long now = System.nanoTime();
        seconds.merge(name, BigDecimal.valueOf(TimeUnit.NANOSECONDS.toMillis(now - phaseBegan), 3), BigDecimal::add);
        phaseBegan = now;
    }

    void planned(Planning planning, List<WorkUnit> planned) {
        work = planned;
        units.put("planned", (long) work.size());
        units.put("deferred", planning.plan().deferred());
        warnings.addAll(planning.warnings());
        endPhase("plan");
    }

    public void fetched(FetchResult result) {
        // A fetch that reads some units again gives the whole result anew.
        errors.clear();
        fetched = result;
        warnings.addAll(result.warnings());
        long failed = 0;
        for (int i = 0; i < work.size(); i++) {
            Optional<String> error = result.units().get(i).error();
            if (error.isPresent() && ++failed <= MAX_ERRORS) {
                errors.add(work.get(i).prefix(request.spec()) + error.get());
            }
        }
        if (failed > MAX_ERRORS) {
            errors.add(
                    (failed - MAX_ERRORS) + " more work units failed. saltworks state shows each unit's last error.");
        }
        result.stopped()
                .ifPresent(why -> errors.add(why + " Run the same command again to go on from what is staged."));
        units.put(
                "succeeded",
                result.units().stream().filter(UnitProgress::succeeded).count());
        units.put("failed", failed);
        units.put(
                "skipped",
                result.units().stream().filter(UnitProgress::isSkipped).count());
        rows.put(
                "fetched", result.units().stream().mapToLong(UnitProgress::rows).sum());
        endPhase("fetch");
    }

    public void count(String what, long count) {
        rows.put(what, count);
    }

    void published(AssetWriter.Counts counts) {
        published = true;
        count("inserted", counts.inserted());
        count("updated", counts.updated());
        count("deleted", counts.deleted());
    }

    /** Members of the result that the application works out itself, in place of the usual ones. */
    public void conclude(Json members) {
        overrides = members;
    }

    void handedToSpark(String reason) {
        handOverReason = reason;
    }

    public void warn(String warning) {
        warnings.add(warning);
    }

    void warnOfSchema(String warning) {
        warn(warning);
        schemaWarnings.add(warning);
    }

    /** A nested table that has failed fails its stream, although that may be published. */
    void addNested(String path, Json result) {
        nested.put(path, result);
        result.get("warnings").items().forEach(warning -> warn("unnest " + path + ": " + warning.text()));
        result.get("errors").items().forEach(error -> errors.add("unnest " + path + ": " + error.text()));
    }

    /** After the commit nothing can fail the run: its rows are published. */
    void fail(String error) {
        if (published) {
            warn("The run is published, but could not tidy up: " + error);
        } else {
            errors.add(error);
        }
    }

    /** A run that has failed may have done so on a damaged head. A newer format is still refused, before anything is written. */
    private Optional<Revision> activeRevision() {
        try {
            return asset.active();
        } catch (FailedException e) {
            if (errors.isEmpty()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Keeps the record, and returns the result. */
    Json store() {
        if (fetched != null) {
            endPhase("commit");
        }
        Optional<Revision> active = activeRevision();
        count("total", active.map(Revision::rowCount).orElse(0L));
        Optional<Revision> own =
                active.filter(revision -> revision.provenance().runId().equals(runId));
        Secrets secrets = request.spec().secrets();
        Json result = Json.object()
                .with("status", errors.isEmpty() ? "succeeded" : published ? "partial" : "failed")
                .with("runId", runId)
                .with("asset", asset.path())
                .with("job", request.spec().name())
                .with("engine", engine)
                .with("handedToSpark", handOverReason)
                .with("runTime", runTime)
                .with("assets", withNested(active, "assets"))
                .with("published", withNested(own, "published"))
                .with("location", asset.table())
                .with("units", units)
                .with("fragments", fetched == null ? 0 : fetched.metrics().fragments())
                .with("requests", fetched == null ? 0 : fetched.metrics().requests())
                .with("retries", fetched == null ? 0 : fetched.metrics().retries())
                .with("rows", rows)
                .with(
                        "skew",
                        fetched == null
                                ? null
                                : secrets.redact(fetched.metrics().skew()))
                .with("seconds", seconds)
                .with("warnings", Json.of(warnings).mapText(request.spec()::forUser))
                .with("errors", Json.of(errors).mapText(request.spec()::forUser))
                .with("schemaWarnings", Json.of(schemaWarnings).mapText(request.spec()::forUser))
                .withAll(nested.isEmpty() ? Json.object() : Json.object().with("nested", nested))
                .withAll(overrides.mapText(request.spec()::forUser));
        try {
            asset.runs()
                    .add(
                            runId,
                            result.withAll(secrets.redact(request.source()))
                                    .with("startTime", request.now())
                                    .with("endTime", time())
                                    .with("arguments", request.spec().arguments())
                                    .withAll(forMonitoring())
                                    .with(
                                            "schemaChanges",
                                            own.map(this::schemaChanges).orElse(List.of()))
                                    .with(
                                            "timeline",
                                            secrets.redact(Json.of(
                                                    fetched == null
                                                            ? List.of()
                                                            : fetched.metrics().timeline()))));
        } catch (UncheckedIOException e) {
            warn("The run's record could not be stored. " + FailedException.explain(e));
        }
        return result.with("warnings", Json.of(warnings).mapText(request.spec()::forUser));
    }

    private List<Json> withNested(Optional<Revision> revision, String member) {
        return Stream.concat(
                        revision.stream().map(each -> Json.of(each.path())),
                        nested.values().stream().flatMap(each -> each.get(member).items().stream()))
                .toList();
    }

    /** What the console needs to know of the job where it cannot read its file. */
    private Json forMonitoring() {
        StreamSpec spec = request.spec();
        Duration fresh = spec.write().rules().fresh();
        return Json.object()
                .with("requestHash", requestHash(spec))
                .with("canBackfill", request.egress().isEmpty() && spec.canBackfill())
                .with("freshSeconds", fresh == null ? null : fresh.toSeconds())
                .with(
                        "parents",
                        spec.units().parents().stream()
                                .map(UnitSpec.Parent::stream)
                                .toList())
                .with("notified", notified);
    }

    /** The columns that are new or have another type than in the revision before. */
    private List<String> schemaChanges(Revision revision) {
        return asset.revision(revision.number() - 1).stream()
                .flatMap(earlier -> {
                    Map<String, String> before = DeltaSchema.sqlTypes(earlier.schema());
                    return DeltaSchema.sqlTypes(revision.schema()).entrySet().stream()
                            .filter(column -> !column.getValue().equals(before.get(column.getKey())))
                            .map(column -> column.getKey()
                                    + (before.containsKey(column.getKey())
                                            ? " changed from " + before.get(column.getKey()) + " to "
                                            : " was added as ")
                                    + column.getValue());
                })
                .limit(MAX_SCHEMA_CHANGES)
                .toList();
    }

    /** Whether a stored record is of a run that asked for the same rows as this stream does. */
    static boolean isOf(Json record, StreamSpec spec) {
        return record.get("job").text().equals(spec.name())
                && (record.get("requestHash").text().equals(requestHash(spec))
                        || record.get("arguments")
                                .with("backfill", null)
                                .equals(spec.arguments().with("backfill", null)));
    }

    private static String requestHash(StreamSpec spec) {
        return DigestUtils.sha256Hex(spec.secrets().redact(spec.requestFingerprint()));
    }
}
