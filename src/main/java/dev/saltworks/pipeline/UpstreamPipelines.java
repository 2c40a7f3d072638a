package dev.saltworks.pipeline;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.RefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which pipelines of an execution have yet to publish what another requires, so that an older revision does not pass for theirs.
 *
 * <p>Such a wait needs no timeout: it leads to a pipeline that runs, can start, or has failed, which ends all waits.
 *
 * @param lacksAssets whether something that it requires does not exist at all
 */
record UpstreamPipelines(List<PipelineRun> all, Predicate<Pipeline> lacksAssets) {
    /** Of pipelines that would wait for each other, the first does not. */
    Optional<String> owedTo(PipelineRun run) {
        return feeding(run)
                .filter(other -> !waitsFor(other, run, new HashSet<>()))
                .filter(other -> !isUnstarted(other) || !lacksAssets.test(other.pipeline))
                .flatMap(other -> owed(other, run).map(asset -> asset + " from " + other.pipeline.name()))
                .findFirst();
    }

    private static boolean isUnstarted(PipelineRun run) {
        return run.state == RunState.PENDING || run.state == RunState.WAITING;
    }

    private Stream<PipelineRun> feeding(PipelineRun run) {
        return all.stream()
                .filter(other -> !other.state.hasEnded() || other.state == RunState.FAILED)
                .filter(other -> owed(other, run).findAny().isPresent());
    }

    private boolean waitsFor(PipelineRun run, PipelineRun feeder, Set<PipelineRun> seen) {
        return run.equals(feeder)
                || (isUnstarted(run) && seen.add(run) && feeding(run).anyMatch(other -> waitsFor(other, feeder, seen)));
    }

    /** Only SQL tasks say beforehand what they publish. */
    private static Stream<String> owed(PipelineRun from, PipelineRun to) {
        return from.tasks.stream()
                .filter(run -> run.state != RunState.SUCCEEDED
                        && run.task.application().equals("sql"))
                .flatMap(run -> run.task.arguments().get("steps").items().stream())
                .flatMap(step -> path(step.get("output").get("asset").text("")))
                .filter(to.pipeline.requires()::contains);
    }

    private static Stream<String> path(String text) {
        try {
            return Stream.of(AssetPath.parse(text).toString());
        } catch (RefusedException e) {
            return Stream.empty();
        }
    }
}
