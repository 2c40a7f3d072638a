package dev.saltworks.web;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import dev.saltworks.pipeline.Execution;
import dev.saltworks.pipeline.Pipeline;
import dev.saltworks.pipeline.ScheduleTrigger;
import dev.saltworks.pipeline.Scheduler;
import java.util.List;
import java.util.Map;

/** Pipelines, executions and schedulers. */
record PipelineRoutes(Services services) {
    private static final Map<String, String> EXECUTION = Map.of("id*", "The execution's number");
    private static final Map<String, String> SCHEDULER = Map.of("name*", "The scheduler's name");

    List<Route> all() {
        return List.of(
                Route.get(
                        "/pipelines",
                        "Lists the pipelines with their tasks.",
                        Map.of("page", Route.PAGE),
                        this::pipelines,
                        "pipelines"),
                Route.get(
                        "/executions",
                        "Lists the executions, the newest first.",
                        Map.of("category", "Only this category", "state", "Only this state", "page", Route.PAGE),
                        this::executions,
                        "executions"),
                Route.post(
                        "/executions",
                        "Makes an execution.",
                        Map.of(
                                "category*",
                                "Whose pipelines to run",
                                "context",
                                "The templates' variables, as an object"),
                        this::create,
                        PipelineRoutes::page),
                Route.get(
                        "/executions/{id}",
                        "An execution with each task's state, arguments, result and logs.",
                        EXECUTION,
                        this::execution,
                        "execution"),
                Route.post(
                        "/executions/{id}/retry",
                        "Runs again what did not succeed.",
                        EXECUTION,
                        asked -> services.executions()
                                .retry(asked.number("id", 0), services.definitions())
                                .describe(),
                        PipelineRoutes::page),
                Route.post(
                        "/executions/{id}/cancel",
                        "Stops an execution.",
                        EXECUTION,
                        asked -> {
                            services.executions().cancel(asked.number("id", 0));
                            return execution(asked);
                        },
                        PipelineRoutes::page),
                Route.get(
                        "/schedulers",
                        "Lists the schedulers with their next dues.",
                        Map.of("page", Route.PAGE),
                        this::schedulers,
                        "schedulers"),
                Route.post(
                        "/schedulers/{name}/pause",
                        "Pauses a scheduler.",
                        SCHEDULER,
                        asked -> pause(asked, true),
                        done -> "/schedulers"),
                Route.post(
                        "/schedulers/{name}/resume",
                        "Resumes a scheduler, which then catches up.",
                        SCHEDULER,
                        asked -> pause(asked, false),
                        done -> "/schedulers"));
    }

    static String page(Json execution) {
        return "/executions/" + execution.get("id");
    }

    private Json pipelines(RequestParameters asked) {
        return asked.paged(
                "pipelines",
                slice -> slice.of(services.definitions().get().pipelines().stream()
                        .map(Pipeline::toJson)
                        .map(pipeline -> Secrets.NONE.andWrittenIn("", pipeline).redact(pipeline))));
    }

    /** A bad file must not hide the executions that there are. */
    private List<String> categories() {
        try {
            return services.definitions().get().pipelines().stream()
                    .map(Pipeline::category)
                    .distinct()
                    .sorted()
                    .toList();
        } catch (RefusedException e) {
            return List.of();
        }
    }

    private Json executions(RequestParameters asked) {
        return asked.paged(
                        "executions",
                        slice -> services.executions().list(asked.text("category"), asked.text("state"), slice).stream()
                                .map(Execution::summary)
                                .toList())
                .with("categories", categories());
    }

    private Json create(RequestParameters asked) {
        return services.executions()
                .create(
                        services.definitions().get(),
                        new Execution.Request(
                                asked.required("category"), asked.object("context"), services.onAirflow(), null, null))
                .describe();
    }

    private Json execution(RequestParameters asked) {
        return services.executions()
                .get(asked.number("id", 0))
                .describe()
                .with("logs", services.executions().logs(asked.number("id", 0)));
    }

    private Json schedulers(RequestParameters asked) {
        return asked.paged(
                "schedulers",
                slice -> new ScheduleTrigger(services.database())
                        .describe(slice.of(services.definitions().get().schedulers().stream())));
    }

    private Json pause(RequestParameters asked, boolean paused) {
        Scheduler scheduler = services.definitions().get().scheduler(asked.required("name"));
        ScheduleTrigger dues = new ScheduleTrigger(services.database());
        dues.pause(scheduler, paused);
        return dues.describe(List.of(scheduler)).get(0);
    }
}
