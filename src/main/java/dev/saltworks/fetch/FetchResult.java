package dev.saltworks.fetch;

import dev.saltworks.staging.BatchStatistics;
import dev.saltworks.staging.CsvOrigin;
import dev.saltworks.staging.Segment;
import dev.saltworks.staging.StagedBatch;
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.WorkUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * What a fetch came to.
 *
 * @param units in the order of the work units
 * @param stopped why it ended before every unit had, if it did
 */
public record FetchResult(
        List<WorkUnit> work,
        List<UnitProgress> units,
        StagingArea area,
        Map<Segment, BatchStatistics> statistics,
        Optional<String> stopped,
        FetchMetrics metrics,
        List<String> warnings) {
    /** The work units that pass a test, in the order of the plan. */
    public Map<WorkUnit, UnitProgress> where(BiPredicate<WorkUnit, UnitProgress> test) {
        Map<WorkUnit, UnitProgress> chosen = new LinkedHashMap<>();
        IntStream.range(0, work.size())
                .filter(i -> test.test(work.get(i), units.get(i)))
                .forEach(i -> chosen.put(work.get(i), units.get(i)));
        return chosen;
    }

    /** The staged records of some of them. */
    public StagedBatch batchOf(Map<WorkUnit, UnitProgress> chosen) {
        List<StagedBatch.Part> parts = new ArrayList<>();
        long before = 0;
        for (Map.Entry<WorkUnit, UnitProgress> unit : chosen.entrySet()) {
            for (Segment segment :
                    unit.getValue().segments().filter(each -> each.rows() > 0).toList()) {
                parts.add(new StagedBatch.Part(unit.getKey(), segment, before, segment.rows()));
                before += segment.rows();
            }
        }
        CsvOrigin csv = chosen.values().stream()
                .map(UnitProgress::csv)
                .max(Comparator.naturalOrder())
                .orElse(CsvOrigin.NONE);
        return new StagedBatch(area.data(), parts, statistics, area.types(), csv);
    }
}
