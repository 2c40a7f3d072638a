package dev.saltworks.apps.ingest;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.CredentialsProvider;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.connector.RunClock;
import dev.saltworks.fetch.SecondaryInputs;
import dev.saltworks.fetch.Staging;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.Assets;
import dev.saltworks.lake.Lake;
import dev.saltworks.plan.Plan;
import dev.saltworks.plan.Planner;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Incremental;
import dev.saltworks.spec.Parameter;
import dev.saltworks.spec.SecondaryInput;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteMode;
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Intervals;
import dev.saltworks.state.JobState;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** What a job is to read now, from its units and its stored state. It writes nothing, and asks the source for nothing but a list of its files. */
public final class Planning {
    /** Fewer staged pages than this are simply read again. */
    private static final int WORTH_RESUMING = 32;

    private final Platform platform;
    private final IngestRequest order;
    private final StreamSpec spec;
    private final Asset asset;
    private final JobState state;
    private final InterruptedRun interruptedRun;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Set<AssetPath> upstream = new LinkedHashSet<>();
    private final SecondaryInputs inputs;
    private final Connector source;
    private final Optional<List<WorkUnit>> listed;
    private final List<Unit> units;
    private @Nullable Plan plan;

    private Planning(Platform platform, IngestRequest order) {
        this.platform = platform;
        this.order = order;
        this.spec = order.spec();
        this.asset = Lake.of(platform).asset(spec.asset());
        Asset written = asset.predecessor().orElse(asset);
        Optional<Json> stored = written.state(spec.name());
        this.state = stored.map(JobState::fromJson).orElse(JobState.NEW);
        this.interruptedRun = InterruptedRun.of(
                asset,
                spec.name(),
                stored.filter(json -> spec.write().mode() instanceof WriteMode.Append)
                        .orElse(Json.NULL));
        this.inputs = new SecondaryInputs(platform, order.files(), this::load, warnings::add);
        warnings.addAll(spec.warnings());
        this.source = Sources.of(platform, order, isFirstRun(), stored.flatMap(json -> written.active()));
        List<Unit> given = allUnits();
        this.listed = source.list(
                        () -> Planner.grid(
                                spec.planSpec(),
                                given.stream().filter(order::mayWant).toList(),
                                order.now()),
                        RunClock.SYSTEM.until(platform::stopping),
                        warnings::add)
                .map(all ->
                        all.stream().filter(work -> order.wants(work.unit())).toList());
        this.units = chosen(
                listed.map(all -> all.stream().map(WorkUnit::unit).toList()).orElse(given));
    }

    public static Planning of(Platform platform, IngestRequest order) {
        return new Planning(platform, order);
    }

    public boolean exists(AssetPath path) {
        return Lake.of(platform).asset(path).revision(path.revision()).isPresent();
    }

    /** An asset's rows, which makes it an upstream of the run. */
    public Dataset<Row> load(AssetPath path) {
        Assets.Loaded input = new Assets(platform).load(path);
        upstream.add(input.revision().path());
        return input.rows();
    }

    private List<Unit> allUnits() {
        List<List<Map<String, String>>> dimensions =
                new ArrayList<>(spec.planSpec().watermarks().units());
        List<SecondaryInput> activations = spec.secondaryInputs().stream()
                .filter(SecondaryInput::activation)
                .toList();
        if (!activations.isEmpty()) {
            dimensions.add(activations.stream()
                    .flatMap(input -> inputs.read(input).stream())
                    .toList());
        }
        return Planner.combinations(dimensions);
    }

    private List<Unit> chosen(List<Unit> all) {
        order.units().forEach((name, values) -> {
            Set<String> unknown = new LinkedHashSet<>(values);
            all.forEach(unit -> unknown.remove(unit.values().get(name)));
            state.units().keySet().forEach(unit -> unknown.remove(unit.values().get(name)));
            if (!unknown.isEmpty()) {
                throw new RefusedException("--unit: the job has no unit with " + name + "=" + String.join(",", unknown)
                        + ". List its units with saltworks state.");
            }
        });
        return all.stream().filter(order::wants).toList();
    }

    public Plan plan() {
        if (plan == null) {
            Map<Unit, Intervals> done = interruptedRun.appendedBy(Planner.backfillRange(spec.planSpec(), order.now()));
            plan = listed.map(all -> Planner.planListed(spec.planSpec(), all, state, order.now(), done))
                    .orElseGet(() -> Planner.plan(spec.planSpec(), units, state, order.now(), done));
            if (!done.isEmpty()) {
                warnings.add(
                        "The last run was cut off after it had published its rows. This one does not read their time again, as that would append them twice.");
            }
            warnings.addAll(plan.warnings());
            if (spec.planSpec().incremental() instanceof Incremental.Coverage
                    && !spec.planSpec().isRolling()) {
                warnOfFuture(plan);
            }
            Sources.bodyReader(platform, spec, Optional.empty())
                    .requireDistinctNames(listed.orElse(plan.units()).stream()
                            .map(work -> RequestVariables.of(spec, isFirstRun(), work)));
            if (spec.write().mode() instanceof WriteMode.Append
                    && plan.units().stream().anyMatch(this::isReread)) {
                warnings.add(
                        listed.isPresent()
                                ? "Files that were read before have changed, and their rows are appended a second time. Remove "
                                        + Setting.WRITE_MODE + " to replace them."
                                : "Time that was read before is read again, and without keys its rows are appended a second time. Set "
                                        + Setting.KEY + ", " + Setting.TIME_FIELD + " or " + Setting.WHOLE_WINDOWS
                                        + " to replace them.");
            }
        }
        return plan;
    }

    /** Only a given "now" gets so far. The hour allows for clocks that differ. */
    private void warnOfFuture(Plan planned) {
        Instant clock = Instant.now().truncatedTo(ChronoUnit.MINUTES);
        Stream.concat(
                        planned.units().stream().map(WorkUnit::interval),
                        state.units().values().stream().flatMap(unit -> unit.covered().parts().stream()))
                .map(interval -> Instant.ofEpochMilli(interval.high()))
                .max(Comparator.naturalOrder())
                .filter(end -> end.isAfter(clock.plus(1, ChronoUnit.HOURS)))
                .ifPresent(
                        end -> warnings.add(
                                "A run with a \"now\" in the future marks the time up to " + end
                                        + " as read, so rows that arrive until then are missed. After such a run, use: saltworks state reset JOB --from TIME, where TIME is when it ran."));
    }

    /**
     * Cuts work units where a long reading of an earlier run ended. A range that runs up to now has grown since, and
     * staging serves only the exact same interval, so without this such a job could never go on where it stopped.
     */
    void alignWith(StagingArea staging) {
        Map<String, List<Interval>> begun =
                spec.write().mode().replacesWholeWindows() ? Map.of() : Staging.begun(staging, WORTH_RESUMING);
        if (begun.isEmpty()) {
            return;
        }
        List<WorkUnit> aligned = new ArrayList<>();
        for (WorkUnit work : plan().units()) {
            Interval whole = work.interval();
            long edge = begun.getOrDefault(work.unit().key(), List.of()).stream()
                    .filter(part -> part.low() == whole.low() && part.high() <= whole.high())
                    .mapToLong(Interval::high)
                    .filter(high -> high == spec.planSpec().tick().floor(high))
                    .max()
                    .orElse(whole.high());
            aligned.add(new WorkUnit(work.unit(), new Interval(whole.low(), edge)));
            // Without both bounds the rest would only fetch the same rows again; the next run has it.
            if (edge < whole.high() && spec.parameters().sendsBothBounds()) {
                aligned.add(new WorkUnit(work.unit(), new Interval(edge, whole.high())));
            }
        }
        plan = new Plan(aligned, plan().deferred(), plan().rereads(), plan().backfill(), plan().warnings());
    }

    private boolean isReread(WorkUnit work) {
        return state.of(work.unit()).covered().overlaps(work.extent());
    }

    public List<String> warnings() {
        return warnings.stream().map(spec::forUser).toList();
    }

    public StreamSpec spec() {
        return spec;
    }

    IngestRequest order() {
        return order;
    }

    Asset asset() {
        return asset;
    }

    InterruptedRun interruptedRun() {
        return interruptedRun;
    }

    JobState state() {
        return state;
    }

    public List<Unit> units() {
        return units;
    }

    /** What the source has of its own, read or not. */
    Optional<List<WorkUnit>> listed() {
        return listed;
    }

    public List<AssetPath> upstream() {
        return List.copyOf(upstream);
    }

    private boolean isFirstRun() {
        return spec.write().mode().replacesTable() || (spec.parameters().fullFirstRun() && !state.hasCoverage());
    }

    /** Differs between two runs wherever their requests for one work unit do, and between backfills. */
    public String requests() {
        boolean firstMatters = spec.parameters().sent().stream()
                .anyMatch(parameter -> parameter instanceof Parameter.Constant list
                        && !list.first().equals(list.later()));
        return spec.requestFingerprint() + "\nfirst=" + (firstMatters && isFirstRun()) + "\nbackfill="
                + plan().backfill();
    }

    public Connector source() {
        return source;
    }

    public CredentialsProvider credentialsProvider() {
        Supplier<Map<String, String>> credentials = () -> {
            Map<String, String> variables = new HashMap<>();
            for (SecondaryInput input : spec.secondaryInputs()) {
                if (!input.activation()) {
                    variables.putAll(inputs.read(input).stream()
                            .findFirst()
                            .orElseThrow(() ->
                                    new FailedException(Setting.SECONDARY_INPUT + ": " + input.path() + " has no row"
                                            + " with credentials. Check its filters, and the job that writes it.")));
                }
            }
            return variables;
        };
        return source.credentialsProvider(credentials, order.files(), RunClock.SYSTEM.until(platform::stopping));
    }
}
