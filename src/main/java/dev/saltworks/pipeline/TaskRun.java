package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A bound task within an execution, and how far it has come. */
final class TaskRun {
    final Task task;
    RunState state = RunState.PENDING;
    int attempts;
    /** Since it was last retried by hand. An attempt that a crash cut off is none. */
    int failures;
    /** Likewise, the attempts during which its runner died. */
    int crashes;

    @Nullable
    Instant started;

    @Nullable
    Instant ended;

    Json result = Json.NULL;

    TaskRun(Task task) {
        this.task = task;
    }

    static TaskRun fromJson(Task task, Json json) {
        TaskRun run = new TaskRun(task);
        run.state = RunState.of(json.get("state"));
        run.attempts = (int) json.get("attempts").number(0);
        run.failures = (int) json.get("failures").number(0);
        run.crashes = (int) json.get("crashes").number(0);
        run.started = Execution.time(json.get("startTime"));
        run.ended = Execution.time(json.get("endTime"));
        run.result = json.get("result");
        return run;
    }

    Json toJson() {
        return Json.object()
                .with("name", task.name())
                .with("state", state)
                .with("attempts", attempts)
                .with("failures", failures)
                .with("crashes", crashes)
                .with("startTime", started)
                .with("endTime", ended)
                .with("result", result);
    }

    /** The first of its errors. */
    String error() {
        return result.get("errors").items().stream()
                .findFirst()
                .orElse(result.get("status"))
                .text("It failed.");
    }
}
