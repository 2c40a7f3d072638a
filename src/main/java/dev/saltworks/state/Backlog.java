package dev.saltworks.state;

import dev.saltworks.api.Json;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Intervals that are waiting to be read, keyed by the {@link JobState#number} at which each was added. When a run's
 * work units are capped, the oldest go first, so that none starves.
 */
public record Backlog(SortedMap<Long, Intervals> bySince) {
    public static final Backlog NONE = new Backlog(Collections.emptySortedMap());

    public Intervals all() {
        return bySince.values().stream().reduce(Intervals.NONE, Intervals::plus);
    }

    public boolean overlaps(Interval interval) {
        return since(interval) >= 0;
    }

    /** The earliest state number at which a part of the interval was added; -1 if no part is waiting. */
    public long since(Interval interval) {
        for (Map.Entry<Long, Intervals> entry : bySince.entrySet()) {
            if (entry.getValue().overlaps(interval)) {
                return entry.getKey();
            }
        }
        return -1;
    }

    /** Intervals that are already waiting keep their earlier number. */
    public Backlog plus(long since, Intervals more) {
        Intervals added = more.minus(all());
        SortedMap<Long, Intervals> updated = new TreeMap<>(bySince);
        if (!added.isEmpty()) {
            updated.merge(since, added, Intervals::plus);
        }
        return new Backlog(updated);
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
