package dev.saltworks.pipeline;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.catalog.Database;
import dev.saltworks.lake.Lake;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Drives the open executions that it can claim, and stores each change of state as it happens. It is used from one thread. */
public final class ExecutionRunner {
    private static final Duration BEAT = Duration.ofMillis(500);
    /** How often the lake is asked for a required asset, unless a task has just ended. */
    private static final Duration LOOK = Duration.ofSeconds(10);

    private final Platform platform;
    private final InstantSource clock;
    private final ExecutionLeases claims;
    private final Executions executions;
    private final EmbeddedDriver embedded;
    private final Optional<AirflowDriver> airflow;
    private final Semaphore wake = new Semaphore(0);
    private final Map<Long, Held> held = new TreeMap<>();

    private static final class Held {
        final Execution execution;
        Json saved;
        Instant nextLook = Instant.MIN;

        Held(Execution execution) {
            this.execution = execution;
            this.saved = execution.toJson();
        }
    }

    /** At most {@code slots} tasks run at once. Without Airflow, its executions are left alone. */
    public ExecutionRunner(
            Platform platform, Database database, InstantSource clock, int slots, Optional<Airflow> airflow) {
        this.platform = platform;
        this.clock = clock;
        this.claims = new ExecutionLeases(database, clock);
        this.executions = new Executions(database, clock);
        this.embedded = new EmbeddedDriver(platform, claims, clock, slots, wake::release);
        this.airflow = airflow.map(api -> new AirflowDriver(api, () -> Lake.of(platform), claims, clock));
    }

    /** Runs until the process is told to end, and does a chore between steps. A database that is away is waited for. */
    public void serve(Runnable chore) {
        String last = "";
        while (!platform.stopping()) {
            try {
                chore.run();
                step(OptionalLong.empty());
                last = "";
            } catch (RuntimeException e) {
                String fault = FailedException.explain(e);
                if (!fault.equals(last)) {
                    platform.progress().event("warning: " + fault);
                }
                last = fault;
            }
            rest();
        }
        leave();
    }

    /** Runs one execution to its end, or waits for the runner that has it. */
    public Execution finish(long id) {
        if (executions.get(id).request.onAirflow() && airflow.isEmpty()) {
            throw new RefusedException(
                    "Execution " + id + " runs on Airflow. Name that with --airflow or SALTWORKS_AIRFLOW.");
        }
        return follow(id, Instant.MAX);
    }

    /** As {@link #finish}, but it gives the execution as it stands at a deadline. */
    public Execution follow(long id, Instant deadline) {
        step(OptionalLong.of(id));
        while (!platform.stopping()
                && clock.instant().isBefore(deadline)
                && (held.containsKey(id) || executions.get(id).ended == null)) {
            rest();
            step(OptionalLong.of(id));
        }
        leave();
        return executions.get(id);
    }

    /** Lets the tasks save their work, and gives the executions to the next runner. */
    private void leave() {
        while (!embedded.isIdle()) {
            rest();
            advanceAll();
        }
        held.clear();
        claims.release();
    }

    private void rest() {
        try {
            if (wake.tryAcquire(BEAT.toMillis(), TimeUnit.MILLISECONDS)) {
                wake.drainPermits();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("The runner was interrupted", e);
        }
    }

    void step(OptionalLong only) {
        advanceAll();
        // Only as many as can start, so that other runners get their share.
        claims.take(platform.stopping() ? 0 : embedded.freeSlots(), airflow.isPresent(), only)
                .forEach(execution -> {
                    held.put(execution.id, new Held(execution));
                    wake.release();
                });
    }

    private void advanceAll() {
        Map<Long, Boolean> cancelling = held.isEmpty() ? Map.of() : claims.renew();
        for (Held each : List.copyOf(held.values())) {
            Execution execution = each.execution;
            boolean kept = cancelling.containsKey(execution.id);
            if (kept) {
                try {
                    advance(each, cancelling.getOrDefault(execution.id, false));
                } catch (FailedException | UncheckedIOException e) {
                    throw e;
                } catch (RuntimeException e) {
                    // A fault of one execution must not hold up the others.
                    LoggerFactory.getLogger(ExecutionRunner.class).error("Execution {} failed", execution.id, e);
                    execution.pipelines.stream()
                            .filter(run -> !run.state.hasEnded())
                            .forEach(run -> run.end(RunState.FAILED, FailedException.explain(e)));
                    execution.ended = clock.instant();
                }
                kept = save(each);
            }
            if (!kept || execution.ended != null) {
                embedded.drop(execution);
                held.remove(execution.id);
            }
        }
    }

    private void advance(Held each, boolean cancelling) {
        Execution execution = each.execution;
        PipelineDriver driver = execution.request.onAirflow() ? airflow.orElseThrow() : embedded;
        for (PipelineRun run : execution.pipelines) {
            if (cancelling && !run.state.hasEnded()) {
                driver.cancel(execution, run);
            } else if (run.state == RunState.RUNNING) {
                driver.advance(execution, run);
            }
        }
        if (!execution.toJson().equals(each.saved) || !clock.instant().isBefore(each.nextLook)) {
            each.nextLook = clock.instant().plus(LOOK);
            execution.pipelines.stream()
                    .filter(run -> !cancelling && (run.state == RunState.PENDING || run.state == RunState.WAITING))
                    .forEach(run -> admit(run, execution));
            // What a failed pipeline was to publish will not come.
            if (execution.pipelines.stream().anyMatch(run -> run.state == RunState.FAILED)
                    && execution.pipelines.stream().noneMatch(run -> run.state == RunState.RUNNING)) {
                execution.pipelines.stream()
                        .filter(run -> run.state == RunState.WAITING)
                        .forEach(run -> run.end(
                                RunState.FAILED,
                                run.note + ", and another pipeline has failed. Retry when that is mended."));
            }
        }
        if (execution.state().hasEnded() && execution.ended == null) {
            execution.ended = clock.instant();
        }
    }

    private void admit(PipelineRun run, Execution execution) {
        Instant since = run.since == null ? clock.instant() : run.since;
        try {
            Lake lake = Lake.of(platform);
            Optional<String> missing = run.pipeline.missing(lake);
            Optional<String> awaited = missing.or(() -> new UpstreamPipelines(
                            execution.pipelines, other -> other.missing(lake).isPresent())
                    .owedTo(run));
            run.since = awaited.isPresent() ? since : clock.instant();
            run.state = awaited.isPresent() ? RunState.WAITING : RunState.RUNNING;
            run.note = awaited.map(asset -> "It needs " + asset).orElse("");
            if (missing.isEmpty()) {
                return;
            }
        } catch (RefusedException | FailedException | UncheckedIOException e) {
            run.since = since;
            run.state = RunState.WAITING;
            run.note = "Its required assets cannot be looked up (" + e.getMessage() + ")";
        }
        if (!clock.instant().isBefore(since.plus(run.pipeline.patience()))) {
            run.end(
                    RunState.FAILED,
                    run.note + ", and has waited for " + run.pipeline.patience().toSeconds()
                            + " s. Retry when that is there, or raise requiresTimeoutSeconds.");
        }
    }

    private boolean save(Held each) {
        Json now = each.execution.toJson();
        if (now.equals(each.saved)) {
            return true;
        }
        if (!claims.save(each.execution)) {
            return false;
        }
        Map<String, String> before = states(each.saved);
        states(now).forEach((name, state) -> {
            if (!state.equals(before.get(name))) {
                platform.progress().event("Execution " + each.execution.id + name + ": " + state);
            }
        });
        each.saved = now;
        wake.release();
        return true;
    }

    private static Map<String, String> states(Json execution) {
        Map<String, String> states = new LinkedHashMap<>();
        for (Json run : execution.get("pipelines").items()) {
            String name = ", " + run.get("name").text();
            run.get("tasks")
                    .items()
                    .forEach(task -> states.put(
                            name + "." + task.get("name").text(),
                            task.get("state").text()));
            if (!run.get("note").text().isEmpty()) {
                states.put(
                        name, run.get("state").text() + ". " + run.get("note").text());
            }
        }
        if (execution.has("endTime")) {
            states.put("", execution.get("state").text());
        }
        return states;
    }
}
