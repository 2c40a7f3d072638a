package dev.saltworks.pipeline;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs tasks from this process, side by side up to a limit. */
final class EmbeddedDriver implements PipelineDriver {
    /** How long a task has to save its work before it is interrupted. */
    static final Duration GRACE = Duration.ofSeconds(5);
    /** How long after that a task that will not end is left behind. The asset's lock keeps its successor apart from it. */
    private static final Duration ABANDON = Duration.ofMinutes(10);

    private static final int MAX_CRASHES = 3;

    private final Platform platform;
    private final ExecutionLeases claims;
    private final InstantSource clock;
    private final int slots;
    private final Runnable onEnd;
    private final Map<TaskRun, Live> live = new HashMap<>();

    private static final class Live {
        final TaskAttempt attempt;
        String savedLog = "";

        @Nullable
        Instant stopped;

        boolean timedOut;

        Live(TaskAttempt attempt) {
            this.attempt = attempt;
        }
    }

    EmbeddedDriver(Platform platform, ExecutionLeases claims, InstantSource clock, int slots, Runnable onEnd) {
        this.platform = platform;
        this.claims = claims;
        this.clock = clock;
        this.slots = slots;
        this.onEnd = onEnd;
    }

    int freeSlots() {
        return slots - live.size();
    }

    boolean isIdle() {
        return live.isEmpty();
    }

    @Override
    public void advance(Execution execution, PipelineRun run) {
        for (TaskRun task : run.tasks) {
            watch(execution, run, task, false);
            List<RunState> before = run.states(task.task.after());
            if (task.state.hasEnded()
                    || task.state == RunState.RUNNING
                    || !before.stream().allMatch(RunState::hasEnded)) {
                continue;
            }
            boolean rested = task.state != RunState.WAITING
                    || !clock.instant().isBefore(requireNonNull(task.ended).plus(task.task.retryDelay()));
            if (!before.stream().allMatch(RunState.SUCCEEDED::equals)) {
                task.state = RunState.SKIPPED;
            } else if (task.task.type() == Task.Type.DUMMY) {
                task.state = RunState.SUCCEEDED;
            } else if (rested && freeSlots() > 0 && !platform.stopping()) {
                start(task);
            }
        }
        RunState state =
                RunState.ofAll(run.tasks.stream().map(task -> task.state).toList());
        run.state = state.hasEnded() ? state : RunState.RUNNING;
    }

    @Override
    public void cancel(Execution execution, PipelineRun run) {
        run.tasks.forEach(task -> watch(execution, run, task, true));
        if (run.tasks.stream().noneMatch(live::containsKey)) {
            run.end(
                    run.tasks.stream().allMatch(task -> task.state == RunState.SUCCEEDED)
                            ? RunState.SUCCEEDED
                            : RunState.CANCELLED,
                    "");
        }
    }

    /** Stops what runs of an execution that has passed to another runner. */
    void drop(Execution execution) {
        execution.pipelines.stream()
                .flatMap(run -> run.tasks.stream())
                .map(live::remove)
                .filter(Objects::nonNull)
                .forEach(lost -> {
                    lost.attempt.stop();
                    lost.attempt.interrupt();
                });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Waking the runner cannot fail.
    private void start(TaskRun task) {
        task.state = RunState.RUNNING;
        task.attempts++;
        task.started = clock.instant();
        task.ended = null;
        task.result = Json.NULL;
        TaskAttempt attempt = new TaskAttempt(platform, task.task, line -> {});
        live.put(task, new Live(attempt));
        attempt.start().result().thenRun(onEnd);
    }

    private void watch(Execution execution, PipelineRun run, TaskRun task, boolean cancelling) {
        Live running = live.get(task);
        if (running == null) {
            if (task.state == RunState.RUNNING) {
                orphan(task);
            }
            return;
        }
        Instant now = clock.instant();
        Duration timeout = task.task.timeout();
        boolean late =
                !timeout.isZero() && now.isAfter(requireNonNull(task.started).plus(timeout));
        if (running.stopped == null && (late || cancelling || platform.stopping())) {
            running.stopped = now;
            running.timedOut = late;
            running.attempt.stop();
        }
        Json result = running.attempt.result().getNow(Json.NULL);
        if (result.isNull() && running.stopped != null && now.isAfter(running.stopped.plus(GRACE))) {
            running.attempt.interrupt();
            result = now.isAfter(running.stopped.plus(ABANDON))
                    ? TaskAttempt.failure("It did not end when it was told to.")
                    : result;
        }
        String log = running.attempt.log();
        if (!log.equals(running.savedLog)) {
            claims.saveLog(execution, run, task, log);
            running.savedLog = log;
        }
        if (!result.isNull()) {
            live.remove(task);
            end(task, result, running.timedOut, cancelling);
        }
    }

    private void end(TaskRun task, Json result, boolean timedOut, boolean cancelling) {
        task.ended = clock.instant();
        task.result = result;
        if (task.task.accepts(result)) {
            task.state = RunState.SUCCEEDED;
        } else if (cancelling) {
            task.state = RunState.CANCELLED;
        } else if (platform.stopping() && !timedOut) {
            task.state = RunState.PENDING;
        } else {
            if (timedOut) {
                task.result = result.with(
                        "errors",
                        List.of("It ran for over " + task.task.timeout().toSeconds()
                                + " s, and was stopped. Raise its timeoutSeconds."));
            }
            // Bad input is as bad the next time.
            task.state = (++task.failures > task.task.retries()
                            || result.get("status").text().equals("refused"))
                    ? RunState.FAILED
                    : RunState.WAITING;
        }
    }

    /** Its runner died. If that keeps happening, the task is the likely cause, and would end every runner after it too. */
    private static void orphan(TaskRun task) {
        task.state = ++task.crashes < MAX_CRASHES ? RunState.PENDING : RunState.FAILED;
        if (task.state == RunState.FAILED) {
            task.result = TaskAttempt.failure("Its runner died " + MAX_CRASHES
                    + " times while it ran. Give the runner more memory, or the task a profile, and retry.");
        }
    }
}
