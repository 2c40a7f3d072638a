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

/** The routes for pipelines, executions and schedulers. */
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
                        params -> services.executions()
                                .retry(params.number("id", 0), services.definitions())
                                .describe(),
                        PipelineRoutes::page),
                Route.post(
                        "/executions/{id}/cancel",
                        "Stops an execution.",
                        EXECUTION,
                        params -> {
                            services.executions().cancel(params.number("id", 0));
                            return execution(params);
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
                        params -> pause(params, true),
                        done -> "/schedulers"),
                Route.post(
                        "/schedulers/{name}/resume",
                        "Resumes a scheduler, which then catches up.",
                        SCHEDULER,
                        params -> pause(params, false),
                        done -> "/schedulers"));
    }

    static String page(Json execution) {
        return "/executions/" + execution.get("id");
    }

    private Json pipelines(RequestParameters params) {
        return params.paged(
                "pipelines",
                slice -> slice.of(services.definitions().get().pipelines().stream()
                        .map(Pipeline::toJson)
                        .map(pipeline -> Secrets.NONE.andWrittenIn("", pipeline).redact(pipeline))));
    }

    /** Empty if a pipeline file is invalid, so that the executions can still be listed. */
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

    private Json executions(RequestParameters params) {
        return params.paged(
                        "executions",
                        slice ->
                                services
                                        .executions()
                                        .list(params.text("category"), params.text("state"), slice)
                                        .stream()
                                        .map(Execution::summary)
                                        .toList())
                .with("categories", categories());
    }

    private Json create(RequestParameters params) {
        return services.executions()
                .create(
                        services.definitions().get(),
                        new Execution.Request(
                                params.required("category"),
                                params.object("context"),
                                services.onAirflow(),
                                null,
                                null))
                .describe();
    }

    private Json execution(RequestParameters params) {
        return services.executions()
                .get(params.number("id", 0))
                .describe()
                .with("logs", services.executions().logs(params.number("id", 0)));
    }

    private Json schedulers(RequestParameters params) {
        return params.paged(
                "schedulers",
                slice -> new ScheduleTrigger(services.database())
                        .describe(slice.of(services.definitions().get().schedulers().stream())));
    }

    private Json pause(RequestParameters params, boolean paused) {
        Scheduler scheduler = services.definitions().get().scheduler(params.required("name"));
        ScheduleTrigger trigger = new ScheduleTrigger(services.database());
        trigger.pause(scheduler, paused);
        return trigger.describe(List.of(scheduler)).get(0);
    }
}
