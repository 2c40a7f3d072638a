package dev.saltworks.plan;

import dev.saltworks.spec.ParameterSpec;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Tick;
import dev.saltworks.state.Interval;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;

/**
 * What one series of pages asks for: a work unit's time and ids, or a part of them.
 *
 * @param ids empty unless the stream has a range of ids
 */
public record Query(Interval time, Interval ids) implements Serializable {
    public static Query whole(WorkUnit work, StreamSpec spec) {
        ParameterSpec.IdRange range = spec.parameters().idRange();
        return new Query(work.interval(), range == null ? new Interval(0, 0) : new Interval(range.from(), range.to()));
    }

    /**
     * The time to send. An unfinished last tick is asked for whole. Where a cut is a second or finer it overlaps the
     * next part by one tick, in case the source leaves out a row that lies exactly on a low bound.
     */
    public Interval asked(WorkUnit work, Tick tick) {
        long end = tick.ceil(work.interval().high());
        long overlap = tick.isFine() ? tick.millis() : 0;
        return new Interval(time.low(), Math.min(end, tick.ceil(time.high()) + overlap));
    }
}
