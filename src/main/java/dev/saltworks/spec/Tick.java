package dev.saltworks.spec;

import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The finest step in time that a job's requests can express. Times are epoch milliseconds.
 *
 * <p>When daylight saving time ends, a local time occurs twice, and sources differ in which instant they take it for.
 * The repeated time is therefore treated as one long tick, so that no bound falls inside it.
 *
 * @param localTime whether bounds are written without an offset
 * @param inclusiveEnd whether a window's end is written as the tick before it
 */
public record Tick(ChronoUnit unit, ZoneId zone, boolean localTime, boolean inclusiveEnd) implements Serializable {
    /** No zone has ever put its clocks back by more. */
    private static final long MAX_REPEAT = Duration.ofDays(1).toMillis();

    public Tick(ChronoUnit unit, ZoneId zone) {
        this(unit, zone, false, false);
    }

    public long floor(long time) {
        RepeatedTime repeated = repeatedAround(time);
        return repeated != null ? repeated.start() : calendarFloor(time);
    }

    public long ceil(long time) {
        RepeatedTime repeated = repeatedAround(time);
        return repeated != null && time > repeated.start() ? repeated.end() : calendarCeil(time);
    }

    private record RepeatedTime(long start, long end) {}

    /** The long tick that holds both passes of a repeated time, if this instant lies in one. */
    private @Nullable RepeatedTime repeatedAround(long time) {
        if (!localTime || unit.isDateBased()) {
            return null;
        }
        ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochMilli(time - MAX_REPEAT));
        if (change == null || !change.isOverlap()) {
            return null;
        }
        long at = change.getInstant().toEpochMilli();
        long repeat = -change.getDuration().toMillis();
        // Rounded to whole hours, as most window edges are.
        Tick hour = new Tick(ChronoUnit.HOURS, zone);
        long start = hour.floor(at - repeat - 1);
        long end = hour.ceil(at + repeat + (inclusiveEnd ? 1 : 0));
        return start <= time && time < end ? new RepeatedTime(start, end) : null;
    }

    private long calendarFloor(long time) {
        if (isFine()) {
            return time - Math.floorMod(time, millis());
        }
        ZonedDateTime local = Instant.ofEpochMilli(time).atZone(zone);
        LocalDate day = local.toLocalDate();
        ZonedDateTime start = switch (unit) {
            case YEARS -> day.withDayOfYear(1).atStartOfDay(zone);
            case MONTHS -> day.withDayOfMonth(1).atStartOfDay(zone);
            case WEEKS -> day.with(DayOfWeek.MONDAY).atStartOfDay(zone);
            case DAYS -> day.atStartOfDay(zone);
            default -> local.truncatedTo(unit);
        };
        return start.toInstant().toEpochMilli();
    }

    private long calendarCeil(long time) {
        long floor = calendarFloor(time);
        // One and a half ticks later is always inside the next tick, whatever the length of this day or month.
        return floor == time ? time : calendarFloor(floor + millis() + millis() / 2);
    }

    /** The nominal length, as days and months vary. */
    public long millis() {
        return unit.getDuration().toMillis();
    }

    /** Whether a tick is a second or less. */
    public boolean isFine() {
        return millis() <= 1000;
    }

    @Override
    public String toString() {
        return unit == ChronoUnit.MILLIS
                ? "millisecond"
                : unit.name().toLowerCase(Locale.ROOT).replaceFirst("s$", "");
    }
}
