package dev.saltworks.fetch;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Platform;
import dev.saltworks.connector.Attempts;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.CredentialsProvider;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.SplitPolicy;
import dev.saltworks.plan.Splitter;
import dev.saltworks.schema.Type;
import dev.saltworks.settings.Setting;
import dev.saltworks.skew.Salted;
import dev.saltworks.spec.RateLimit;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** The driver's side of a fetch: cut, spread, take in the reports, journal them, and go round again. */
public final class FetchCoordinator {
    /** In one round, so that its tasks stay small. Several thousand a second would be needed to use them up. */
    private static final int MAX_FRAGMENTS = 50_000;

    /** So many units that find no server, with no page read, show that the rest will not either. */
    private static final int HOPELESS = 16;

    private static final int MAX_WARNINGS = 20;

    private final Platform platform;
    private final Run run;
    private final StreamSpec spec;
    private final JobState state;
    private final List<WorkUnit> work;
    private final List<UnitProgress> units = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final UnitSplitter unitSplitter;
    private final AdaptiveRateLimit rateLimit;
    private final FetchMetrics metrics;
    private @Nullable String stopped;
    private int unreachable;

    /**
     * What a fetch works with.
     *
     * @param tableStamp the table's highest {@code dilExtractedDate} so far
     */
    public record Run(
            String id,
            Instant start,
            long tableStamp,
            StreamSpec spec,
            RateLimit limit,
            Connector source,
            CredentialsProvider credentialsProvider,
            Staging.Area staging) {}

    /** A fragment that is out with a task. */
    private record Slot(int unit, QueryProgress query, Fragment fragment) {}

    public FetchCoordinator(Platform platform, Run run, List<WorkUnit> work, JobState state) {
        this.state = state;
        this.platform = platform;
        this.run = run;
        this.spec = run.spec();
        this.work = work;
        this.unitSplitter = new UnitSplitter(spec);
        this.rateLimit = new AdaptiveRateLimit(run.limit(), spec.limits().callInterval());
        this.metrics = new FetchMetrics(platform.progress(), units);
        Map<String, UnitProgress> staged = run.staging().load();
        for (WorkUnit each : work) {
            UnitProgress unit = staged.get(UnitProgress.key(each));
            if (unit != null) {
                unit.resume();
            }
            units.add(unit != null ? unit : unread(each));
        }
    }

    private UnitProgress unread(WorkUnit each) {
        double pages = each.version() != null
                ? each.version().pages()
                : state.of(each.unit()).pagesIn(each.interval());
        return new UnitProgress(
                each, Fragment.unread(Query.whole(each, spec), pages), System.currentTimeMillis(), run.tableStamp());
    }

    /** Stages the work units' records. Starts Spark only if something is left to read. */
    public FetchResult fetch() {
        long resumed = units.stream().filter(unit -> unit.resumed).count();
        if (resumed > 0) {
            platform.progress()
                    .event(String.format(Locale.ROOT, "Going on from what is staged of %,d work units", resumed));
        }
        return readAll();
    }

    /** Reads some of the fetched work units once more, and gives what the whole fetch has then come to. */
    public FetchResult fetchAgain(Rereads rereads) {
        platform.progress().event(rereads.describe());
        for (int index = 0; index < work.size(); index++) {
            UnitProgress unit = units.get(index);
            if (rereads.outdated().contains(work.get(index))) {
                units.set(index, unread(work.get(index)));
            } else if (rereads.unconfirmed().contains(work.get(index))) {
                unit.unconfirmed().forEach(unit::confirm);
            }
        }
        return readAll();
    }

    private FetchResult readAll() {
        try (LiveProgress live = LiveProgress.open(run.id())) {
            while (stopped == null && units.stream().anyMatch(UnitProgress::isActive)) {
                if (platform.stopping() || live.stopping) {
                    stopped = "The run was stopped.";
                } else if (units.stream()
                        .flatMap(UnitProgress::pending)
                        .findAny()
                        .isPresent()) {
                    round(live);
                } else {
                    check();
                }
            }
        } catch (FailedException | FetchSuspendedException e) {
            stopped = e.getMessage();
        }
        rateLimit.warning().ifPresent(warnings::add);
        warnOfWholeUnits();
        return new FetchResult(
                units,
                Optional.ofNullable(stopped),
                rateLimit.requests(),
                rateLimit.retries(),
                units.stream().mapToLong(unit -> unit.fragments).sum(),
                metrics.skew(work),
                metrics.timeline(),
                List.copyOf(warnings));
    }

    private JavaSparkContext spark() {
        return JavaSparkContext.fromSparkContext(platform.spark().sparkContext());
    }

    private void round(LiveProgress live) {
        JavaSparkContext spark = spark();
        SplitPolicy policy = unitSplitter.cut(units, rateLimit.connections(), this::tellOfCut);
        List<Slot> slots = new ArrayList<>();
        Map<Salted, Assignment> fragments = assign(slots);
        int tasks = Math.min(Math.min(spark.defaultParallelism(), rateLimit.connections()), slots.size());
        Round round = new Round(
                run.id(),
                run.start(),
                spec,
                run.source(),
                run.credentialsProvider().credentials(),
                run.staging().data(),
                policy,
                tasks,
                rateLimit.connections(),
                rateLimit.perSecond(),
                rateLimit.delay(),
                policy.share() < SplitPolicy.PROBE_PAGES,
                run.credentialsProvider().renews());
        metrics.roundBegins(slots.size(), tasks, policy);
        long roundBegan = System.nanoTime();
        List<FetchTask.Result> results = Rounds.run(spark, round, fragments, live, () -> {
            if (platform.stopping()) {
                live.stopping = true;
            }
            metrics.show(live);
        });
        live.pages.reset();
        live.rows.reset();
        rateLimit.account(
                results.stream().map(FetchTask.Result::usage).toList(),
                Duration.ofNanos(System.nanoTime() - roundBegan));
        takeIn(results, slots, round);
    }

    private void tellOfCut(int index, Splitter.Way way) {
        if (units.get(index).fragments >= SplitPolicy.LARGE_PAGES / 2) {
            WorkUnit each = work.get(index);
            platform.progress()
                    .event((each.unit().equals(Unit.NONE) ? each.interval() : each.unit()) + " is large: cut by "
                            + way.name().toLowerCase(Locale.ROOT) + " into " + units.get(index).fragments
                            + " fragments");
        }
    }

    /** Gives each pending fragment a salt within its unit. Units that pacing holds back wait for a later round. */
    private Map<Salted, Assignment> assign(List<Slot> slots) {
        Map<Salted, Assignment> fragments = new LinkedHashMap<>();
        long elapsed = metrics.elapsed();
        for (int index = 0; index < units.size() && slots.size() < MAX_FRAGMENTS; index++) {
            UnitProgress unit = units.get(index);
            long delay = Math.max(0, index * spec.limits().pacing().toMillis() - elapsed);
            if (!unit.isActive() || (delay > Round.BUDGET.toMillis() && !slots.isEmpty())) {
                continue;
            }
            int salt = 0;
            for (QueryProgress query : unit.queries) {
                for (Fragment fragment : query.pending) {
                    fragments.put(
                            new Salted(index, salt++),
                            new Assignment(
                                    slots.size(), work.get(index), fragment, unitSplitter.splitterOf(unit), delay));
                    slots.add(new Slot(index, query, fragment));
                }
            }
        }
        return fragments;
    }

    private void takeIn(List<FetchTask.Result> results, List<Slot> slots, Round round) {
        long pagesBefore = metrics.pages();
        Map<Integer, List<FragmentReport>> byUnit = new TreeMap<>();
        Map<String, Type> types = new LinkedHashMap<>();
        for (FetchTask.Result task : results) {
            for (FragmentReport report : task.reports()) {
                Slot slot = slots.get(report.slot());
                metrics.add(task, report, work.get(slot.unit()));
                units.get(slot.unit()).takeIn(slot.query(), slot.fragment(), report);
                byUnit.computeIfAbsent(slot.unit(), index -> new ArrayList<>()).add(report);
                report.warnings().forEach(this::warn);
                types.putAll(report.types());
            }
        }
        // A token that served others may have run out again; one that served nobody is simply wrong.
        int tokens = !round.renews() ? 0 : metrics.pages() > pagesBefore ? 3 : 1;
        byUnit.forEach((index, reports) -> settle(index, reports, slots, tokens, round));
        run.staging().recordTypes(types);
        run.staging().record(byUnit.keySet().stream().map(units::get).toList());
        if (byUnit.keySet().stream().map(units::get).anyMatch(unit -> unit.isActive() && unit.unauthorized > 0)) {
            run.credentialsProvider().renew();
        }
        if (unreachable >= HOPELESS && metrics.pages() == 0 && units.stream().anyMatch(UnitProgress::isActive)) {
            stopped = "No request has reached the server, so the other work units were not tried.";
        }
    }

    private static boolean isUnauthorized(FragmentReport report) {
        return report.trouble() instanceof FetchSuspendedException pause
                && pause.reason() == FetchSuspendedException.Reason.UNAUTHORIZED;
    }

    /** Acts on what went wrong with a unit's fragments, once all of their reports are in. */
    private void settle(int index, List<FragmentReport> reports, List<Slot> slots, int tokens, Round round) {
        UnitProgress unit = units.get(index);
        Query whole = Query.whole(work.get(index), spec);
        if (reports.stream().anyMatch(FragmentReport::untimely)) {
            warn(Setting.TIME_FIELD
                    + ": rows lack the field, or lie outside the bounds that were asked for, so their units are"
                    + " not cut by time. Check the field's name and format, and the bounds' names and zone.");
            unit.untimely = true;
            if (unit.queries.stream().anyMatch(query -> !query.query.time().equals(whole.time()))) {
                unit.restart(whole);
                return;
            }
        }

        if (spec.parameters().idRange() != null && unit.ignoresRange()) {
            unit.fail(
                    whole,
                    Setting.ID_RANGE + ": different ranges of ids give the same rows. Check that the source filters on"
                            + " its two variables.");
            return;
        }
        unit.unauthorized += reports.stream().anyMatch(FetchCoordinator::isUnauthorized) ? 1 : 0;
        for (FragmentReport report : reports) {
            RuntimeException trouble = report.trouble();
            if (trouble instanceof FetchSuspendedException pause) {
                boolean fails = switch (pause.reason()) {
                    case UNAUTHORIZED -> unit.unauthorized > tokens;
                    case THROTTLED -> round.connections() == 1;
                    case STOPPED, LONG_WAIT -> false;
                };
                unit.error = fails ? pause.getMessage() : unit.error;
                stopped = pause.reason() == FetchSuspendedException.Reason.LONG_WAIT ? pause.getMessage() : stopped;
            } else if (trouble instanceof RequestFailedException failure
                    && failure.kind() == RequestFailedException.Kind.PLACE_LOST) {
                QueryProgress query = slots.get(report.slot()).query();
                if (query.restarts >= spec.limits().retries()) {
                    unit.fail(
                            whole,
                            failure.getMessage()
                                    + " The query cannot go on from there, and has been started over as often as "
                                    + Setting.RETRIES + " allows. Run the job again when the source is well.");
                    return;
                }
                rateLimit.waitAtLeast(query.restarts < 0 ? 0 : Attempts.backoff(query.restarts));
                unit.startOver(query);
            } else if (trouble instanceof RequestFailedException failure) {
                if (unit.resumed && failure.kind() == RequestFailedException.Kind.REJECTED) {
                    unit.restart(whole); // A cursor from an earlier run may have expired.
                    return;
                }
                unreachable += failure.kind() == RequestFailedException.Kind.UNREACHABLE ? 1 : 0;
                unit.error = failure.getMessage();
            } else if (trouble != null) {
                unit.fail(whole, String.valueOf(trouble.getMessage()));
                return;
            }
        }
    }

    /** Holds every unit that has been read to its end against its totals. */
    private void check() {
        CompletenessCheck completeness = new CompletenessCheck(spec, this::warn);
        List<Integer> ended = IntStream.range(0, units.size())
                .filter(index -> units.get(index).isActive())
                .boxed()
                .toList();
        Map<QueryProgress, CompletenessCheck.Count> counts = completeness.count(
                new DistinctCounter(spark(), run.staging().data()),
                ended.stream()
                        .flatMap(index -> units.get(index).queries.stream())
                        .toList());
        ended.forEach(index -> completeness.judge(work.get(index), units.get(index), counts));
        // A unit that passed is checked again by a run that resumes it, which brings its warnings back too.
        List<UnitProgress> restarted =
                ended.stream().map(units::get).filter(unit -> !unit.checked).toList();
        if (!restarted.isEmpty()) {
            run.staging().record(restarted);
        }
    }

    private void warnOfWholeUnits() {
        double share = (double) metrics.pages() / run.limit().connections();
        IntStream.range(0, units.size())
                .filter(index -> spec.limits().splits()
                        && unitSplitter
                                .splitterOf(units.get(index))
                                .way(Fragment.unread(Query.whole(work.get(index), spec), 0))
                                .isEmpty())
                .filter(index -> units.get(index).cutBy == null && !units.get(index).inOrder)
                .boxed()
                .max(Comparator.comparingLong(index -> units.get(index).pages()))
                .filter(index -> units.get(index).pages() >= Math.max(SplitPolicy.LARGE_PAGES, 2 * share))
                .ifPresent(index -> warnings.add(
                        work.get(index) + " took " + units.get(index).pages()
                                + " pages one after another, and held up the run. " + SplitAdvice.toSplit(spec)));
    }

    private void warn(String warning) {
        warnings.add(warnings.size() < MAX_WARNINGS ? warning : "There were more warnings like these.");
    }
}
