package dev.saltworks.web;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import dev.saltworks.catalog.Slice;
import dev.saltworks.pipeline.Definitions;
import dev.saltworks.pipeline.Execution;
import dev.saltworks.pipeline.Executions;
import dev.saltworks.pipeline.Pipeline;
import dev.saltworks.pipeline.ScheduleTrigger;
import dev.saltworks.pipeline.Scheduler;
import java.util.List;
import java.util.function.Function;

/** The routes for pipelines, executions and schedulers. */
record PipelineRoutes(Services services) {
    private static final String ID = "The execution's number";
    private static final String NAME = "The scheduler's name";

    List<Route> all() {
        return List.of(
                Route.get("/pipelines", this::pipelines, "pipelines")
                        .summary("Lists the pipelines with their tasks.")
                        .paged(),
                Route.get("/executions", this::executions, "executions")
                        .summary("Lists the executions, the newest first.")
                        .parameter("category", "Only this category")
                        .parameter("state", "Only this state")
                        .paged(),
                Route.post("/executions", this::create, PipelineRoutes::page)
                        .summary("Makes an execution.")
                        .parameter("category*", "Whose pipelines to run")
                        .parameter("context", "The templates' variables, as an object"),
                Route.get("/executions/{id}", this::execution, "execution")
                        .summary("An execution with each task's state, arguments, result and logs.")
                        .parameter("id*", ID),
                Route.post("/executions/{id}/retry", this::retry, PipelineRoutes::page)
                        .summary("Runs again what did not succeed.")
                        .parameter("id*", ID),
                Route.post("/executions/{id}/cancel", this::cancel, PipelineRoutes::page)
                        .summary("Stops an execution.")
                        .parameter("id*", ID),
                Route.get("/schedulers", this::schedulers, "schedulers")
                        .summary("Lists the schedulers with their next dues.")
                        .paged(),
                Route.post("/schedulers/{name}/pause", params -> pause(params, true), done -> "/schedulers")
                        .summary("Pauses a scheduler.")
                        .parameter("name*", NAME),
                Route.post("/schedulers/{name}/resume", params -> pause(params, false), done -> "/schedulers")
                        .summary("Resumes a scheduler, which then catches up.")
                        .parameter("name*", NAME));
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
        Function<Slice, List<Json>> page = slice ->
                Execution.summaries(services.executions().list(params.text("category"), params.text("state"), slice));
        return params.paged("executions", page).with("categories", categories());
    }

    private Json create(RequestParameters params) {
        Definitions definitions = services.definitions().get();
        Execution.Request request =
                Execution.Request.manual(params.required("category"), params.object("context"), services.onAirflow());
        return services.executions().create(definitions, request).describe();
    }

    private Json execution(RequestParameters params) {
        long id = params.number("id", 0);
        Executions executions = services.executions();
        return executions.get(id).describe().with("logs", executions.logs(id));
    }

    private Json retry(RequestParameters params) {
        long id = params.number("id", 0);
        return services.executions().retry(id, services.definitions()).describe();
    }

    private Json cancel(RequestParameters params) {
        services.executions().cancel(params.number("id", 0));
        return execution(params);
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
