package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.catalog.Database;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Turns schedulers' dues into executions. A due and its execution are stored in one transaction, so each makes exactly one. */
public final class ScheduleTrigger {
    /** Of one scheduler in one tick, so that a long catching up holds up no other. */
    private static final int MAX_AT_ONCE = 1000;

    private final Database database;

    private record Status(Optional<Boolean> paused, Optional<Instant> lastDue) {
        static final Status NEW = new Status(Optional.empty(), Optional.empty());

        Optional<Instant> due(Scheduler scheduler, Instant now) {
            return paused.orElse(scheduler.paused())
                    ? Optional.empty()
                    : scheduler.next(lastDue).filter(due -> !due.isAfter(now));
        }
    }

    public ScheduleTrigger(Database database) {
        this.database = database;
    }

    private static Map<String, Status> statuses(Handle handle) {
        Map<String, Status> all = new HashMap<>();
        handle.select("SELECT * FROM schedulers")
                .map((row, context) -> Map.entry(
                        row.getString("name"),
                        new Status(
                                Optional.ofNullable(row.getString("paused")).map("1"::equals),
                                Optional.ofNullable(row.getString("last_due"))
                                        .map(Long::valueOf)
                                        .map(Instant::ofEpochMilli))))
                .forEach(each -> all.put(each.getKey(), each.getValue()));
        return all;
    }

    /** Makes the executions that are due, each scheduler's in order. One that cannot be bound is made too, as failed. */
    public List<Execution> tick(Definitions definitions, Instant now, boolean onAirflow) {
        return database.write(Executions.TURN, handle -> {
            Map<String, Status> statuses = statuses(handle);
            long lastId = Executions.lastId(handle);
            List<Execution> made = new ArrayList<>();
            for (Scheduler scheduler : definitions.schedulers()) {
                List<Instant> dues = Stream.iterate(
                                statuses.getOrDefault(scheduler.name(), Status.NEW)
                                        .due(scheduler, now),
                                due -> due.filter(time -> !time.isAfter(now)).isPresent(),
                                scheduler::next)
                        .limit(MAX_AT_ONCE)
                        .map(Optional::orElseThrow)
                        .toList();
                for (Instant due : dues) {
                    Execution execution = execution(++lastId, scheduler, due, definitions, now, onAirflow);
                    Executions.insert(handle, execution);
                    made.add(execution);
                }
                if (!dues.isEmpty()) {
                    pass(handle, scheduler, dues.get(dues.size() - 1));
                }
            }
            return made;
        });
    }

    private static Execution execution(
            long id, Scheduler scheduler, Instant due, Definitions definitions, Instant now, boolean onAirflow) {
        Function<Json, Execution> with = context -> new Execution(
                id,
                Executions.newKey(),
                new Execution.Request(scheduler.category(), context, onAirflow, scheduler.name(), due),
                now);
        Execution execution = with.apply(Json.object());
        try {
            execution = with.apply(scheduler.contextAt(due));
            execution.bind(definitions);
        } catch (RefusedException e) {
            execution.error = String.join(" ", e.faults());
            execution.ended = now;
        }
        return execution;
    }

    private static void pass(Handle handle, Scheduler scheduler, Instant due) {
        handle.execute(
                "INSERT INTO schedulers (name, last_due) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET last_due = excluded.last_due",
                scheduler.name(),
                due.toEpochMilli());
    }

    /** From now on this decides, and not the scheduler's file. */
    public void pause(Scheduler scheduler, boolean paused) {
        database.write(Executions.TURN, handle -> pause(handle, scheduler, paused));
    }

    private static int pause(Handle handle, Scheduler scheduler, boolean paused) {
        return handle.execute(
                "INSERT INTO schedulers (name, paused) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET paused = excluded.paused",
                scheduler.name(),
                paused ? 1 : 0);
    }

    /** Resumes it without the dues up to a time. */
    public void resumeAfter(Scheduler scheduler, Instant time) {
        database.write(Executions.TURN, handle -> {
            pass(
                    handle,
                    scheduler,
                    statuses(handle)
                            .getOrDefault(scheduler.name(), Status.NEW)
                            .lastDue
                            .filter(time::isBefore)
                            .orElse(time));
            return pause(handle, scheduler, false);
        });
    }

    /** Each scheduler as it stands. */
    public List<Json> describe(List<Scheduler> schedulers) {
        Map<String, Status> statuses = database.read(ScheduleTrigger::statuses);
        return schedulers.stream()
                .map(scheduler -> {
                    Status standing = statuses.getOrDefault(scheduler.name(), Status.NEW);
                    Json shown = scheduler
                            .toJson()
                            .with("paused", standing.paused.orElse(scheduler.paused()))
                            .with("lastDue", standing.lastDue.orElse(null))
                            .with("nextDue", scheduler.next(standing.lastDue).orElse(null))
                            .with(
                                    "nextDues",
                                    Stream.iterate(
                                                    scheduler.next(standing.lastDue),
                                                    Optional::isPresent,
                                                    scheduler::next)
                                            .limit(3)
                                            .map(Optional::orElseThrow)
                                            .toList());
                    return scheduler.secrets().redact(shown);
                })
                .toList();
    }
}
