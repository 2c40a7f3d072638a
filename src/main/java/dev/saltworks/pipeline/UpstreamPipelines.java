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
 * Makes a pipeline wait for another of the same execution that has yet to publish an asset that it requires. Otherwise
 * it would start at once, on an older revision.
 *
 * <p>This wait needs no timeout: the upstream pipeline is running, can start, or has failed, which ends all waits.
 *
 * @param lacksAssets whether one of a pipeline's required assets does not exist at all
 */
record UpstreamPipelines(List<PipelineRun> all, Predicate<Pipeline> lacksAssets) {
    /** The asset that the run must wait for, and its producer. In a cycle, the pipeline checked first does not wait. */
    Optional<String> awaitedBy(PipelineRun run) {
        return producersFor(run)
                .filter(other -> !waitsFor(other, run, new HashSet<>()))
                .filter(other -> !other.isUnstarted() || !lacksAssets.test(other.pipeline))
                .flatMap(other -> unpublished(other, run).map(asset -> asset + " from " + other.pipeline.name()))
                .findFirst();
    }

    private Stream<PipelineRun> producersFor(PipelineRun run) {
        return all.stream()
                .filter(other -> !other.state.hasEnded() || other.state == RunState.FAILED)
                .filter(other -> unpublished(other, run).findAny().isPresent());
    }

    private boolean waitsFor(PipelineRun run, PipelineRun producer, Set<PipelineRun> seen) {
        return run.equals(producer)
                || (run.isUnstarted()
                        && seen.add(run)
                        && producersFor(run).anyMatch(other -> waitsFor(other, producer, seen)));
    }

    /** The required assets that {@code from} has yet to publish. Only SQL tasks declare their outputs. */
    private static Stream<String> unpublished(PipelineRun from, PipelineRun to) {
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
