package dev.saltworks.spec;

import dev.saltworks.schema.TimeSpan;
import java.io.Serializable;
import java.util.List;

/**
 * How the range is cut into windows: by one grain, or by several over ranges of their own.
 *
 * @param ranges empty unless the partition is composite
 * @param partial whether a last window that is not whole yet is read
 */
public record Partitioning(TimeSpan grain, List<Range> ranges, boolean partial) implements Serializable {
    /** Epoch milliseconds; the end is {@code Long.MAX_VALUE} for "-". */
    public record Range(TimeSpan grain, long start, long end) implements Serializable {}

    public boolean isNone() {
        return grain.isForever() && ranges.isEmpty();
    }
}
