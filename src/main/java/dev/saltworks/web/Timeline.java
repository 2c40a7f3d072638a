package dev.saltworks.web;

import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Lays out a run's fragments as a Gantt chart, grouped by task. Fragments that overlap in time get separate lanes. */
final class Timeline {
    private static final int WIDTH = 1000;
    private static final int LANE = 12;
    private static final int HEADING = 26;

    private Timeline() {}

    static Json of(Json timeline) {
        List<Json> fragments = timeline.items().stream()
                .sorted(Comparator.comparingLong(
                        fragment -> fragment.get("startMillis").number(0)))
                .toList();
        long start =
                fragments.isEmpty() ? 0 : fragments.get(0).get("startMillis").number(0);
        long end = fragments.stream()
                .mapToLong(fragment -> fragment.get("endMillis").number(0) - start)
                .reduce(1, Math::max);
        Map<Json, Long> rows = new LinkedHashMap<>();
        Map<Long, List<Json>> byTask = new TreeMap<>();
        for (Json fragment : fragments) {
            rows.merge(fragment.get("unit"), fragment.get("rows").number(0), Long::sum);
            byTask.computeIfAbsent(fragment.get("task").number(0), task -> new ArrayList<>())
                    .add(fragment);
        }
        Json largest = rows.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Json.NULL);
        List<Json> bars = new ArrayList<>();
        List<Json> tasks = new ArrayList<>();
        int y = 0;
        for (List<Json> task : byTask.values()) {
            y += HEADING;
            long taskRows =
                    task.stream().mapToLong(each -> each.get("rows").number(0)).sum();
            tasks.add(Json.object()
                    .with("y", y - 6)
                    .with("task", task.get(0).get("task"))
                    .with("fragments", task.size())
                    .with("rows", taskRows));
            List<Long> laneEnds = new ArrayList<>();
            for (Json fragment : task) {
                long from = fragment.get("startMillis").number(0) - start;
                long to = fragment.get("endMillis").number(0) - start;
                int lane = IntStream.range(0, laneEnds.size())
                        .filter(each -> laneEnds.get(each) <= from)
                        .findFirst()
                        .orElse(laneEnds.size());
                if (lane == laneEnds.size()) {
                    laneEnds.add(to);
                } else {
                    laneEnds.set(lane, to);
                }
                bars.add(fragment.with("x", from * WIDTH / end)
                        .with("width", Math.max(1, (to - from) * WIDTH / end - 1))
                        .with("y", y + lane * LANE)
                        .with("largest", fragment.get("unit").equals(largest)));
            }
            y += laneEnds.size() * LANE;
        }
        List<Json> ticks = new ArrayList<>();
        for (int n = 0; n <= 4; n++) {
            String label = end < 1000 ? end * n / 4 + " ms" : String.format(Locale.ROOT, "%.1f s", end * n / 4000.0);
            ticks.add(Json.object().with("x", n * WIDTH / 4).with("label", label));
        }
        return Json.object()
                .with("bars", bars)
                .with("tasks", tasks)
                .with("height", y + HEADING)
                .with("largest", largest)
                .with("largestRows", rows.getOrDefault(largest, 0L))
                .with("ticks", ticks);
    }
}
