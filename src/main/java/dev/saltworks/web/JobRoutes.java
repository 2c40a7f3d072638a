package dev.saltworks.web;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.JobReader;
import dev.saltworks.lake.Asset;
import dev.saltworks.state.JobState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The routes for jobs, their runs and their backfills. A job is identified by its asset and its name. */
record JobRoutes(Services services) {
    private static final String ASSET = "The job's asset";
    private static final int RUNS_SHOWN = 10;
    /** How many of an asset's latest runs are searched for those of one job. */
    private static final int RUNS_SEARCHED = 200;

    List<Route> all() {
        return List.of(
                Route.get("/jobs", params -> params.paged("jobs", services.catalog()::jobs), "jobs")
                        .summary("Lists the jobs of ingests and egresses.")
                        .paged(),
                Route.get("/job", this::job, "job")
                        .summary("A job's coverage by unit and time, and its last runs.")
                        .parameter("asset*", ASSET)
                        .parameter("name*", "The job's name")
                        .parameter("q", "Text in the units to show")
                        .parameter("from", "The grid's start")
                        .parameter("to", "The grid's end")
                        .paged(),
                Route.get("/run", this::run, "run")
                        .summary("The record of a job's run, with the timeline of its fragments.")
                        .parameter("asset*", ASSET)
                        .parameter("id*", "The run's id"),
                Route.post("/backfills", this::backfill, PipelineRoutes::page)
                        .summary("Makes an execution that reads a range of a job again.")
                        .parameter("asset*", ASSET)
                        .parameter("name*", "The job's name")
                        .parameter("from*", "The start")
                        .parameter("to*", "The end, which is left out")
                        .parameter("unit", "One unit's values, as an object"));
    }

    private Asset asset(RequestParameters params) {
        return services.lake().asset(AssetPath.parse(params.required("asset")));
    }

    private static Stream<Json> runs(Asset asset, String job) {
        return asset.runIds().stream()
                .limit(RUNS_SEARCHED)
                .map(asset::run)
                .filter(run -> run.get("job").text().equals(job));
    }

    private static boolean isEgress(Json run) {
        return run.has("batches");
    }

    private Json job(RequestParameters params) {
        Asset asset = asset(params);
        String name = params.required("name");
        JobState state = JobState.fromJson(asset.state(name)
                .orElseThrow(() -> new FailedException("There is no job \"" + name + "\" on " + asset.path()
                        + ". A job shows here after its first run.")));
        List<Json> runs = runs(asset, name)
                .limit(RUNS_SHOWN)
                .map(run -> run.with("timeline", null).with("arguments", null))
                .toList();
        return Json.object()
                .with("asset", asset.path())
                .with("name", name)
                .with("egress", runs.stream().anyMatch(JobRoutes::isEgress))
                .withAll(CoverageGrid.of(state, params))
                .with("runs", runs);
    }

    private Json run(RequestParameters params) {
        return asset(params)
                .run(params.required("id"))
                .with("asset", asset(params).path());
    }

    /** Uses the configuration of the job's last run. Run records are redacted, so inline secrets need the job file. */
    private Json backfill(RequestParameters params) {
        Asset asset = asset(params);
        Json run = runs(asset, params.required("name")).findFirst().orElse(Json.NULL);
        if (runs(asset, params.required("name")).limit(RUNS_SHOWN).anyMatch(JobRoutes::isEgress)) {
            throw new RefusedException(
                    "An egress has no backfill. To send everything again, give the job another job.name.");
        }
        Map<String, Json> properties = run.get("arguments").members();
        properties.remove("backfill");
        Json input = run.has("stream")
                ? ofStream(run, asset)
                : run.has("jobFile")
                        ? Json.object()
                                .with("job", run.get("jobFile"))
                                .with("set", run.get("set").with(JobReader.ASSET, asset.path()))
                        : Json.object().with("job", properties);
        if (run.isNull() || !input.has("job") || input.toString().contains("***")) {
            throw new RefusedException(
                    "This job cannot be run from here, as its last run is not known or was given a secret that is not stored. Use: saltworks backfill JOB --from TIME --to TIME");
        }
        if (params.time("from")
                .flatMap(from -> params.time("to").filter(from::isBefore))
                .isEmpty()) {
            throw new RefusedException("The range is empty. Give a start, and an end after it.");
        }
        Map<String, Json> units = params.object("unit").members();
        units.replaceAll((variable, value) -> Json.of(List.of(value)));
        Json range = Json.object().with("from", params.text("from")).with("to", params.text("to"));
        Json context = range.with("asset", asset.path()).withAll(params.object("unit"));
        Json arguments = input.with("backfill", range).with("units", units);
        return services.executions()
                .createAdHoc("backfill", context, "ingest", arguments)
                .describe();
    }

    /** A stream can be run again only from its source's file. */
    private static Json ofStream(Json run, Asset asset) {
        String stream = run.get("stream").text();
        return Json.object()
                .with("job", run.get("jobFile"))
                .with("streams", List.of(stream))
                .with("vars", run.get("vars"))
                .with("set", run.get("set").with("streams." + stream + ".asset", asset.path()));
    }
}
