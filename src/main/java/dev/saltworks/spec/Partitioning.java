package dev.saltworks.spec;

import java.io.Serializable;
import java.util.List;

/**
 * How the range is cut into windows: by one grain, or by several over ranges of their own.
 *
 * @param ranges empty unless the partition is composite
 * @param partial whether a last window that is not whole yet is read
 */
public record Partitioning(Grain grain, List<Range> ranges, boolean partial) implements Serializable {
    /** Epoch milliseconds; the end is {@code Long.MAX_VALUE} for "-". */
    public record Range(Grain grain, long start, long end) implements Serializable {}

    public boolean isNone() {
        return grain == Grain.NONE && ranges.isEmpty();
    }
}
