package dev.saltworks.fetch;

import dev.saltworks.api.Json;
import dev.saltworks.schema.Type;
import dev.saltworks.staging.Journal;
import dev.saltworks.staging.SegmentFiles;
import dev.saltworks.staging.StagingArea;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Journals the work units that have changed: every tenth of a round at first, and every round in a long fetch. */
final class Checkpoints {
    final SegmentFiles files;
    private final StagingArea area;
    private final Journal<UnitProgress> journal;
    private final double roundMillis;
    private final boolean storesPositions;
    private final Set<UnitProgress> changed = new LinkedHashSet<>();
    private final Map<String, Type> types = new LinkedHashMap<>();
    private Map<String, Type> typesToWrite = Map.of();
    private double last;

    Checkpoints(StagingArea area, FetchExecutor executor, boolean storesPositions) {
        this.storesPositions = storesPositions;
        this.area = area;
        this.journal = new Journal<>(area, UnitProgress.class);
        this.files = new SegmentFiles(area.data(), executor.throttle().limit().connections());
        this.roundMillis = executor.roundLength().toMillis();
    }

    void changed(UnitProgress unit, Map<String, Type> sourceTypes) {
        changed.add(unit);
        types.putAll(sourceTypes);
    }

    boolean isDue(double elapsed) {
        boolean due = !changed.isEmpty()
                && elapsed - last >= Math.min(roundMillis, Math.max(roundMillis / 10, elapsed / 100));
        last = due ? elapsed : last;
        return due;
    }

    /** What has changed. No report may come in meanwhile, as one may during {@link #write}. */
    List<Json> entries() {
        List<Json> entries = journal.entriesFor(changed.stream()
                .filter(unit -> storesPositions || unit.queries.stream().allMatch(query -> query.pending.isEmpty()))
                .toList());
        changed.clear();
        typesToWrite = new LinkedHashMap<>(types);
        return entries;
    }

    void write(List<Json> entries) {
        if (!entries.isEmpty()) {
            files.flush();
            area.recordTypes(typesToWrite);
            entries.forEach(journal::append);
        }
    }
}
