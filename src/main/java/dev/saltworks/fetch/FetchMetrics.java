package dev.saltworks.fetch;

import dev.saltworks.api.Json;
import dev.saltworks.api.Progress;
import dev.saltworks.plan.SplitPolicy;
import dev.saltworks.skew.PartitionStats;
import dev.saltworks.state.WorkUnit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Keeps account of a fetch for people: the progress line, the timeline of fragments, and how even the tasks were. */
public final class FetchMetrics {
    /** The fragments that a run's record lists; a larger run lists its first ones. */
    private static final int MAX_LISTED = 2_000;

    private final Progress progress;
    private final List<UnitProgress> units;
    private final List<Json> timeline = new ArrayList<>();
    private final Map<Integer, Long> pagesByTask = new TreeMap<>();
    private long began;
    private int rounds;
    private long pages;
    private long rows;
    private double pagesLeft;
    private String standing = "";

    FetchMetrics(Progress progress, List<UnitProgress> units) {
        this.progress = progress;
        this.units = units;
    }

    void roundBegins(int fragments, int tasks, SplitPolicy policy) {
        began = rounds++ == 0 ? System.currentTimeMillis() : began;
        pagesLeft = policy.share() * policy.connections();
        long done = units.stream()
                .filter(unit -> unit.pending().findAny().isEmpty())
                .count();
        standing = String.format(Locale.ROOT, "%,d of %,d units, %,d fragments", done, units.size(), fragments);
        progress.event(String.format(
                Locale.ROOT,
                "Round %d: %,d fragment%s on %d task%s and %d connection%s",
                rounds,
                fragments,
                fragments == 1 ? "" : "s",
                tasks,
                tasks == 1 ? "" : "s",
                policy.connections(),
                policy.connections() == 1 ? "" : "s"));
    }

    void show(LiveProgress live) {
        double seconds = Math.max(1, System.currentTimeMillis() - began) / 1000.0;
        long pagesNow = pages + live.pages.sum();
        long rowsNow = rows + live.rows.sum();
        double left = pagesLeft - live.pages.sum();
        long wait = (long) Math.ceil(left * seconds / Math.max(1, pagesNow));
        progress.status(String.format(Locale.ROOT, "%s, %,d rows, %,.0f rows/s", standing, rowsNow, rowsNow / seconds)
                + (pagesNow == 0 || left <= 0
                        ? ""
                        : ", about " + (wait < 120 ? wait + " s" : wait / 60 + " min") + " left")
                + live.waiting.values().stream()
                        .findFirst()
                        .map(request -> ", " + request)
                        .orElse(""));
    }

    void add(FetchTask.Result task, FragmentReport report, WorkUnit work) {
        Segment segment = report.segment();
        pages += segment.pages();
        rows += segment.rows();
        pagesByTask.merge(task.partition(), segment.pages(), Long::sum);
        if (timeline.size() < MAX_LISTED) {
            timeline.add(describe(work)
                    .with("round", rounds)
                    .with("task", task.partition())
                    .with("executor", task.executor())
                    .with("startMillis", report.began() - began)
                    .with("endMillis", report.ended() - began)
                    .with("pages", segment.pages())
                    .with("rows", segment.rows()));
        }
    }

    /** Milliseconds since the first round began. */
    long elapsed() {
        return rounds == 0 ? 0 : System.currentTimeMillis() - began;
    }

    long pages() {
        return pages;
    }

    /** A work unit as results show it. */
    public static Json describe(WorkUnit work) {
        return Json.object()
                .with("low", Instant.ofEpochMilli(work.interval().low()))
                .with("high", Instant.ofEpochMilli(work.interval().high()))
                .with("unit", work.unit().values());
    }

    /** The rounds, the pages by task, and the largest of the units that were cut. */
    Json skew(List<WorkUnit> work) {
        List<Json> split = IntStream.range(0, units.size())
                .filter(index -> units.get(index).cutBy != null)
                .mapToObj(index -> describe(work.get(index))
                        .with("by", String.valueOf(units.get(index).cutBy).toLowerCase(Locale.ROOT))
                        .with("fragments", units.get(index).fragments)
                        .with("rows", units.get(index).rows()))
                .sorted(Comparator.comparingLong(unit -> -unit.get("rows").number(0)))
                .toList();
        return Json.object()
                .with("rounds", rounds)
                .with("splitUnits", split.size())
                .with("split", split.subList(0, Math.min(10, split.size())))
                .with("pagesByTask", PartitionStats.of(pagesByTask.values()).toJson());
    }

    List<Json> timeline() {
        return timeline;
    }
}
