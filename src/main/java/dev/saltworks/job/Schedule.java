package dev.saltworks.job;

import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;

/**
 * What the planner needs of a job. Periods are milliseconds.
 *
 * @param mostUnits the cap on a run's work units
 * @param wholeWindows whether a window that is touched is read whole
 * @param snapshot whether every run reads the whole range and replaces the table
 * @param replaces whether time that is read again replaces its earlier rows rather than doubling them
 */
public record Schedule(
        ZoneId zone,
        Watermarks watermarks,
        Partitioning partitioning,
        Tick tick,
        long grace,
        long abstinent,
        int maxUnits,
        int minUnits,
        boolean wholeWindows,
        boolean snapshot,
        boolean replaces,
        boolean backfill)
        implements Serializable {
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final int CENTURY = 36_500;

    /** A range that moves with the clock and is not partitioned is read whole by every run. */
    public boolean isRolling() {
        return partitioning.isNone() && watermarks.from().isRelative();
    }

    /** The same job as a backfill of another range. */
    Schedule backfilling(Bound from, Bound to) {
        return new Schedule(
                zone,
                new Watermarks(from, to, true, watermarks.units()),
                // A range that is asked for by hand is read to its end.
                new Partitioning(partitioning.grain(), partitioning.ranges(), true),
                tick,
                grace,
                abstinent,
                maxUnits,
                0,
                wholeWindows,
                snapshot,
                replaces,
                true);
    }

    static Schedule read(
            Settings settings, ZoneId zone, Watermarks watermarks, RequestSpec request, Table table, JobKind kind) {
        Tick tick = request.bounds().stream()
                .map(bound -> bound.format().tick(request.inclusiveEnd()))
                .max(Comparator.comparingLong(Tick::millis).thenComparing(Tick::localTime))
                .orElse(new Tick(ChronoUnit.MILLIS, zone));
        Partitioning partitioning = Partitioning.read(settings, zone);
        if (partitioning.grain().millis() < tick.millis()) {
            settings.get(Key.PARTITION)
                    .warn("the request's bounds cannot say less than a " + tick + ", so windows are a " + tick
                            + " long. Use a finer pattern in ms.parameters.");
        }
        if (table.wholeWindows()
                && watermarks.from().isRelative()
                && !table.snapshot()
                && partitioning.grain().millis() > DAY
                && partitioning.grain() != Grain.NONE
                && tick.millis() < partitioning.grain().millis()) {
            settings.get(Key.WINDOW_WHOLE)
                    .fault("with a relative \"from\" the " + partitioning.grain()
                            + " windows shift every day, and their sums could never replace each other. Give a date.");
        }
        boolean backfill = settings.get(Key.BACKFILL).flag(false);
        if (backfill && table.snapshot()) {
            settings.get(Key.BACKFILL).fault(Table.NO_BACKFILL);
        }
        long cap = settings.get(Key.PARALLELISM_MAX).whole(0, -1, Integer.MAX_VALUE);
        return new Schedule(
                zone,
                watermarks,
                partitioning,
                tick,
                Math.round(settings.get(Key.GRACE).number(0, 0, CENTURY) * DAY),
                Math.round(settings.get(Key.ABSTINENT).number(0, 0, CENTURY) * DAY),
                cap <= 0 ? Integer.MAX_VALUE : (int) cap,
                (int) settings.get(Key.MIN_UNITS).whole(0, 0, Integer.MAX_VALUE),
                table.wholeWindows(),
                table.snapshot(),
                table.snapshot()
                        || table.wholeWindows()
                        || !table.keys().isEmpty()
                        || kind.readsFiles()
                        || kind == JobKind.EGRESS,
                backfill);
    }

    /** Whether each run reads the whole range, whatever is covered. */
    public boolean readsAll() {
        return snapshot || isRolling();
    }
}
