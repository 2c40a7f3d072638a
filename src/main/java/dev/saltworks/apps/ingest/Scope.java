package dev.saltworks.apps.ingest;

import dev.saltworks.api.FailedException;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.TimeFormat;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Intervals;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which stored rows lie in what a run has read, by their unit, window and time. It runs on executors.
 *
 * @param byUnit the intervals read of each unit, by their low bound
 * @param time null where rows belong to their window as a whole
 * @param wholeOnly whether a stored window that is only partly read is an error rather than in the scope
 */
record Scope(
        Map<String, NavigableMap<Long, Interval>> byUnit,
        @Nullable TimeFormat time,
        boolean wholeOnly) implements Serializable {
    static Scope of(Stream<WorkUnit> read, @Nullable TimeFormat time, boolean wholeOnly) {
        Map<String, NavigableMap<Long, Interval>> byUnit = new HashMap<>();
        read.filter(work -> !work.interval().isEmpty())
                .forEach(work -> byUnit.computeIfAbsent(work.unit().key(), unit -> new TreeMap<>())
                        .put(work.interval().low(), work.interval()));
        return new Scope(byUnit, time, wholeOnly);
    }

    /** The low bound of the interval that a row lies in; null if it lies in none. */
    @Nullable
    Long find(@Nullable String unit, @Nullable String window, @Nullable Object timeValue) {
        NavigableMap<Long, Interval> read = byUnit.get(unit);
        if (read == null || window == null) {
            return null;
        }
        Interval stored = Interval.parse(window);
        List<Interval> touched = read
                .subMap(Objects.requireNonNullElse(read.floorKey(stored.low()), stored.low()), stored.high())
                .values()
                .stream()
                .filter(stored::overlaps)
                .toList();
        if (touched.isEmpty()) {
            return null;
        }
        Long at = time == null ? null : time.read(timeValue);
        for (Interval interval : touched) {
            if (at != null && interval.contains(at)) {
                return interval.low();
            }
        }
        boolean enclosed = new Intervals(touched).encloses(stored);
        if (wholeOnly && !enclosed) {
            throw new FailedException(
                    Setting.WHOLE_WINDOWS + ": the table has sums over " + window + ", of which this run read"
                            + " only a part, so they can be neither kept nor replaced. Go back to the earlier grain and \"from\","
                            + " or backfill the whole of that window.");
        }
        return enclosed || time == null ? touched.get(0).low() : null;
    }
}
