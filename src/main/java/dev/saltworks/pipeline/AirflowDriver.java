package dev.saltworks.pipeline;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.lake.Lake;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/** Triggers a DAG run for a pipeline's run, and follows it. The DAG run's id follows from the execution, so every call can be repeated. */
final class AirflowDriver implements PipelineDriver {
    private static final Duration POLL = Duration.ofSeconds(2);
    /** Airflow looks for new files every five minutes. */
    private static final Duration UNTIL_PARSED = Duration.ofMinutes(10);

    private final Airflow airflow;
    private final Supplier<Lake> lake;
    private final ExecutionLeases claims;
    private final InstantSource clock;
    private final Map<PipelineRun, Instant> asked = new WeakHashMap<>();
    /** While Airflow is away it is asked seldom, as each call may take until its timeout. */
    private Instant quietUntil = Instant.MIN;

    AirflowDriver(Airflow airflow, Supplier<Lake> lake, ExecutionLeases claims, InstantSource clock) {
        this.lake = lake;
        this.airflow = airflow;
        this.claims = claims;
        this.clock = clock;
    }

    private static String dag(PipelineRun run) {
        return "dags/" + Dags.id(run.pipeline);
    }

    private static String runId(Execution execution) {
        return "saltworks_" + execution.id + "_" + execution.key;
    }

    private static String dagRun(Execution execution, PipelineRun run) {
        return dag(run) + "/dagRuns/" + runId(execution);
    }

    private void polling(PipelineRun run, Runnable calls) {
        Instant now = clock.instant();
        if (now.isBefore(quietUntil)
                || now.isBefore(asked.getOrDefault(run, Instant.MIN).plus(POLL))) {
            return;
        }
        asked.put(run, now);
        try {
            calls.run();
        } catch (Airflow.Away e) {
            run.note = e.getMessage() + "; trying again";
            quietUntil = clock.instant().plus(POLL.multipliedBy(5));
        } catch (FailedException e) {
            run.end(RunState.FAILED, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void advance(Execution execution, PipelineRun run) {
        polling(run, () -> {
            if (run.dagRunUrl.isEmpty()) {
                trigger(execution, run);
            } else if (run.retryOwed) {
                clear(execution, run);
            } else {
                follow(execution, run);
            }
        });
    }

    @Override
    public void cancel(Execution execution, PipelineRun run) {
        polling(run, () -> {
            Optional<Json> found = airflow.call("GET", dagRun(execution, run), Json.NULL);
            if (found.filter(dagRun -> dagRun.get("state").text().equals("success"))
                    .isPresent()) {
                follow(execution, run);
                return;
            }
            if (found.isPresent()) {
                link(execution, run);
                airflow.call("PATCH", dagRun(execution, run), Json.object().with("state", "failed"));
            }
            run.end(RunState.CANCELLED, "");
        });
    }

    private void trigger(Execution execution, PipelineRun run) {
        Optional<Json> dag = airflow.call("GET", dag(run), Json.NULL)
                .filter(found -> !Boolean.TRUE.equals(found.get("is_stale").value()));
        if (dag.isEmpty()) {
            run.note = "Airflow has no DAG " + Dags.id(run.pipeline)
                    + " yet. Write it into its DAG folder with: saltworks airflow export DIR";
            if (clock.instant().isAfter(requireNonNull(run.since).plus(UNTIL_PARSED))) {
                run.end(RunState.FAILED, run.note);
            }
            return;
        }
        airflow.call(
                "POST",
                dag(run) + "/dagRuns",
                Json.object()
                        .with("dag_run_id", runId(execution))
                        .with("logical_date", null)
                        .with(
                                "conf",
                                execution.request.context().with(Dags.DIGEST, Dags.digest(run.pipeline, lake.get()))));
        link(execution, run);
        run.note = Boolean.TRUE.equals(dag.get().get("is_paused").value())
                ? "Its DAG is paused. Unpause it in Airflow."
                : "";
    }

    private void link(Execution execution, PipelineRun run) {
        run.dagUrl = airflow.page(dag(run));
        run.dagRunUrl = run.dagUrl + "/runs/" + runId(execution);
    }

    /** Not by "only failed", which would leave out the tasks that a cancelling has skipped. */
    private void clear(Execution execution, PipelineRun run) {
        List<String> again = instances(execution, run).stream()
                .filter(task -> !task.get("state").text().equals("success"))
                .map(task -> task.get("task_id").text())
                .toList();
        // It is going already if only the following failed, or if this runner's forerunner has cleared it.
        if (!again.isEmpty() && state(execution, run).equals("failed")) {
            airflow.call(
                    "POST",
                    dag(run) + "/clearTaskInstances",
                    Json.object()
                            .with("dry_run", false)
                            .with("only_failed", false)
                            .with("reset_dag_runs", true)
                            .with("dag_run_id", runId(execution))
                            .with("task_ids", again));
        }
        run.retryOwed = false;
    }

    private String state(Execution execution, PipelineRun run) {
        return airflow.call("GET", dagRun(execution, run), Json.NULL)
                .orElseThrow(() -> {
                    run.dagRunUrl = "";
                    return new FailedException("Its DAG run is no longer in Airflow. A retry makes a new one.");
                })
                .get("state")
                .text();
    }

    private List<Json> instances(Execution execution, PipelineRun run) {
        List<Json> all = new ArrayList<>();
        while (true) {
            Json page = airflow.call("GET", dagRun(execution, run) + "/taskInstances?offset=" + all.size(), Json.NULL)
                    .orElse(Json.NULL);
            if (!all.addAll(page.get("task_instances").items())
                    || all.size() >= page.get("total_entries").number(0)) {
                return all;
            }
        }
    }

    private void follow(Execution execution, PipelineRun run) {
        // First, so that the tasks of a run that has ended are seen as they ended.
        String state = state(execution, run);
        for (Json instance : instances(execution, run)) {
            run.tasks.stream()
                    .filter(task ->
                            task.task.name().equals(instance.get("task_id").text()))
                    .forEach(task -> follow(execution, run, task, instance));
        }
        run.note = state.equals("queued") ? run.note : "";
        boolean whole = run.tasks.stream().allMatch(task -> task.state == RunState.SUCCEEDED);
        if (state.equals("success")) {
            run.end(
                    whole ? RunState.SUCCEEDED : RunState.FAILED,
                    whole ? "" : "Its DAG ran without some of its tasks. Export it again, and make a new execution.");
        } else if (state.equals("failed")) {
            run.end(
                    RunState.FAILED,
                    run.tasks.stream().anyMatch(task -> task.state == RunState.FAILED)
                            ? ""
                            : "Its DAG run failed. See " + run.dagRunUrl);
        }
    }

    private void follow(Execution execution, PipelineRun run, TaskRun task, Json instance) {
        RunState state = switch (instance.get("state").text()) {
            case "success" -> RunState.SUCCEEDED;
            case "failed" -> RunState.FAILED;
            case "upstream_failed", "skipped", "removed" -> RunState.SKIPPED;
            case "running", "restarting" -> RunState.RUNNING;
            case "up_for_retry" -> RunState.WAITING;
            default -> RunState.PENDING;
        };
        int attempts = (int) instance.get("try_number").number(0);
        if (state == task.state && attempts == task.attempts) {
            return;
        }
        boolean ran = (state == RunState.SUCCEEDED || state == RunState.FAILED || state == RunState.WAITING)
                && task.task.type() != Task.Type.DUMMY;
        Json told = ran ? told(dagRun(execution, run) + "/taskInstances/" + task.task.name()) : Json.NULL;
        task.state = state;
        task.attempts = attempts;
        task.started = Execution.time(instance.get("start_date"));
        task.ended = Execution.time(instance.get("end_date"));
        task.result = (ran && !told.has("result"))
                ? Json.object()
                        .with(
                                "errors",
                                state == RunState.SUCCEEDED
                                        ? List.of()
                                        : List.of("It gave no result. See " + run.dagRunUrl + "/tasks/"
                                                + task.task.name()))
                : told.get("result");

        if (told.has("log")) {
            claims.saveLog(execution, run, task, told.get("log").text());
        }
    }

    /** What a task left in XCom. A backend that keeps values elsewhere gives only a reference, which says nothing. */
    private Json told(String instance) {
        Json entry = airflow.call(
                        "GET", instance + "/xcomEntries/" + Dags.XCOM + "?deserialize=true&stringify=false", Json.NULL)
                .orElse(Json.NULL);
        try {
            return Json.parse(entry.get("value").text());
        } catch (IllegalArgumentException e) {
            return Json.NULL;
        }
    }
}
