package dev.saltworks.state;

import dev.saltworks.api.Json;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Intervals that wait for something, each with the number of the state in which it began to wait. Under a cap the
 * longest waiting go first, so that none starves.
 */
public record Backlog(SortedMap<Long, Intervals> bySince) {
    public static final Backlog NONE = new Backlog(Collections.emptySortedMap());

    public Intervals all() {
        return bySince.values().stream().reduce(Intervals.NONE, Intervals::plus);
    }

    public boolean overlaps(Interval interval) {
        return since(interval) >= 0;
    }

    /** Since when a part of the interval has waited; -1 if none does. */
    public long since(Interval interval) {
        for (Map.Entry<Long, Intervals> entry : bySince.entrySet()) {
            if (entry.getValue().overlaps(interval)) {
                return entry.getKey();
            }
        }
        return -1;
    }

    /** What waits already keeps its place. */
    public Backlog plus(long since, Intervals more) {
        Intervals fresh = more.minus(all());
        SortedMap<Long, Intervals> grown = new TreeMap<>(bySince);
        if (!fresh.isEmpty()) {
            grown.merge(since, fresh, Intervals::plus);
        }
        return new Backlog(grown);
    }

    public Backlog minus(Intervals done) {
        SortedMap<Long, Intervals> left = new TreeMap<>(bySince);
        left.replaceAll((since, waiting) -> waiting.minus(done));
        left.values().removeIf(Intervals::isEmpty);
        return new Backlog(left);
    }

    Json toJson() {
        Map<Long, Json> json = new TreeMap<>();
        bySince.forEach((since, waiting) -> json.put(since, waiting.toJson()));
        return Json.of(json);
    }

    static Backlog fromJson(Json json) {
        SortedMap<Long, Intervals> bySince = new TreeMap<>();
        json.members().forEach((since, waiting) -> bySince.put(Long.valueOf(since), Intervals.fromJson(waiting)));
        return new Backlog(bySince);
    }
}
