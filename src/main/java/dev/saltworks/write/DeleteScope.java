package dev.saltworks.write;

import dev.saltworks.api.FailedException;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Values;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a job's stored rows a run speaks for, by their unit, window and time. It can be sent to executors.
 *
 * @param job null for the rows of any job, or of none
 * @param byUnit intervals of each unit, by their low bound
 * @param excludes whether the scope is all rows but those in the intervals, as a snapshot's is
 * @param time null where rows belong to their window as a whole; else how {@code timeColumn} is written
 * @param wholeOnly whether a stored window that is only partly read is an error rather than in the scope
 */
public record DeleteScope(
        @Nullable String job,
        Map<String, NavigableMap<Long, Interval>> byUnit,
        boolean excludes,
        @Nullable ColumnPath timeColumn,
        @Nullable TimeFormat time,
        boolean wholeOnly)
        implements Serializable {
    static final DeleteScope ALL_ROWS = new DeleteScope(null, new HashMap<>(), true, null, null, false);

    static Map<String, NavigableMap<Long, Interval>> index(List<WorkUnit> read, Function<WorkUnit, Interval> interval) {
        Map<String, NavigableMap<Long, Interval>> byUnit = new HashMap<>();
        read.stream()
                .filter(work -> !interval.apply(work).isEmpty())
                .forEach(work -> byUnit.computeIfAbsent(work.unit().key(), unit -> new TreeMap<>())
                        .put(interval.apply(work).low(), interval.apply(work)));
        return byUnit;
    }

    /** The columns that decide whether a row is in the scope, so that rows which agree in them go together. */
    public List<ColumnPath> decidingColumns() {
        return Stream.concat(
                        Stream.of(MetadataColumns.JOB, MetadataColumns.UNIT, MetadataColumns.WINDOW)
                                .map(ColumnPath::metadata),
                        Stream.ofNullable(timeColumn))
                .toList();
    }

    /** The low bound of the interval that a row lies in; null if it lies in none. */
    public @Nullable Long find(@Nullable String unit, @Nullable String window, @Nullable Object timeValue) {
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
        Long at = time == null
                ? null
                : time.read(timeValue instanceof Double number ? Values.ofDouble(number) : timeValue);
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
