package dev.saltworks.state;

import dev.saltworks.api.Json;
import dev.saltworks.spec.Tick;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One unit over one window, or over the part of a window that is due.
 *
 * @param version set if the source listed it. It is then the whole of its unit, which the interval only places in time
 */
public record WorkUnit(
        Unit unit, Interval interval, @Nullable FileVersion version) implements Serializable {
    public WorkUnit(Unit unit, Interval interval) {
        this(unit, interval, null);
    }

    /** The mark of its version; empty if it has none. */
    public String mark() {
        return version == null ? "" : version.mark();
    }

    /** The time of its unit that it speaks for. */
    public Interval extent() {
        return version == null ? interval : Interval.ALL_TIME;
    }

    /** The part of it that lies in finished ticks. Only that counts as read. */
    public Interval finished(Tick tick) {
        return version != null ? interval : new Interval(interval.low(), tick.floor(interval.high()));
    }

    @Override
    public String toString() {
        return version != null ? unit.toString() : (unit + " " + interval).strip();
    }

    /** As results show it. */
    public Json toJson() {
        return Json.object()
                .with("low", Instant.ofEpochMilli(interval.low()))
                .with("high", Instant.ofEpochMilli(interval.high()))
                .with("unit", unit.values());
    }
}
