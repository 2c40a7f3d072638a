package dev.saltworks.state;

import dev.saltworks.api.Json;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The stored state of one unit.
 *
 * @param covered the time that has been read
 * @param pendingRereads covered time whose re-read failed or was deferred
 * @param failed time whose last attempt failed
 * @param error the message of the latest failure; empty if nothing has failed
 * @param backfills by range, how far each unfinished backfill has come
 * @param pagesPerDay how large the unit was when it was last read; 0 if it was small or never read
 * @param version the {@link FileVersion#versionId} that was last read, even if its coverage has been forgotten; else empty
 */
public record UnitState(
        Intervals covered,
        Backlog pendingRereads,
        Backlog failed,
        String error,
        Map<String, Intervals> backfills,
        double pagesPerDay,
        String version) {
    public static final UnitState NEW = new UnitState(Intervals.NONE, Backlog.NONE, Backlog.NONE, "", Map.of(), 0, "");

    public UnitState {
        error = failed.bySince().isEmpty() ? "" : error;
    }

    public Intervals owed() {
        return pendingRereads.all();
    }

    public Intervals backfilled(String range) {
        return backfills.getOrDefault(range, Intervals.NONE);
    }

    /** The pages to expect in an interval. */
    public double pagesIn(Interval interval) {
        return pagesPerDay * interval.length() / Duration.ofDays(1).toMillis();
    }

    /** Whether exactly this file version has been read. */
    public boolean has(WorkUnit listed) {
        return version.equals(listed.versionId()) && !covered.isEmpty();
    }

    public UnitState having(WorkUnit work) {
        Intervals read = Intervals.of(work.interval());
        return work.version() != null
                ? new UnitState(read, Backlog.NONE, Backlog.NONE, "", backfills, 0, work.versionId())
                : new UnitState(
                        covered.plus(read),
                        pendingRereads.minus(read),
                        failed.minus(read),
                        error,
                        backfills,
                        pagesPerDay,
                        version);
    }

    public UnitState withBackfills(Map<String, Intervals> unfinished) {
        return new UnitState(covered, pendingRereads, failed, error, unfinished, pagesPerDay, version);
    }

    UnitState forgetting(Intervals time) {
        Map<String, Intervals> left = new TreeMap<>(backfills);
        left.replaceAll((range, done) -> done.minus(time));
        left.values().removeIf(Intervals::isEmpty);
        return new UnitState(
                covered.minus(time), pendingRereads.minus(time), failed.minus(time), error, left, pagesPerDay, version);
    }

    /** Leaves out empty members, since a job may have many thousands of units. */
    Json toJson(Unit unit) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("unit", unit.values());
        json.put("covered", covered.toJson());
        if (!pendingRereads.bySince().isEmpty()) {
            json.put("owed", pendingRereads.toJson());
        }
        if (!failed.bySince().isEmpty()) {
            json.put("failed", failed.toJson());
            json.put("error", error);
        }
        if (!backfills.isEmpty()) {
            Map<String, Json> done = new TreeMap<>();
            backfills.forEach((range, read) -> done.put(range, read.toJson()));
            json.put("backfills", done);
        }
        if (pagesPerDay > 0) {
            json.put("pagesPerDay", pagesPerDay);
        }
        if (!version.isEmpty()) {
            json.put("edition", version);
        }
        return Json.of(json);
    }

    static UnitState fromJson(Json json) {
        Map<String, Intervals> backfills = new TreeMap<>();
        json.get("backfills").members().forEach((range, read) -> backfills.put(range, Intervals.fromJson(read)));
        return new UnitState(
                Intervals.fromJson(json.get("covered")),
                Backlog.fromJson(json.get("owed")),
                Backlog.fromJson(json.get("failed")),
                json.get("error").text(""),
                backfills,
                Double.parseDouble(json.get("pagesPerDay").text("0")),
                json.get("edition").text(""));
    }
}
