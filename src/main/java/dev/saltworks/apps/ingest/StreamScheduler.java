package dev.saltworks.apps.ingest;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.RunRecord;
import dev.saltworks.run.SourceRequest;
import dev.saltworks.run.SourceRun;
import dev.saltworks.run.StreamRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Runs a source's streams side by side, each once its parents have succeeded. */
final class StreamScheduler {
    /** A stream that is committing or awaits a report needs no connection, so there are more at once than those. Each holds its statistics in memory. */
    private static final int MIN_AT_ONCE = 8;

    private static final int MAX_AT_ONCE = 32;

    private final Platform platform;
    private final SourceRequest request;
    private final SourceRun run;
    private final StreamBoard board;

    StreamScheduler(Platform platform, SourceRequest request, SourceRun run) {
        this.platform = platform;
        this.request = request;
        this.run = run;
        this.board = new StreamBoard(platform, request.streams().keySet());
    }

    Json run() {
        int atOnce = Math.max(
                MIN_AT_ONCE, Math.min(MAX_AT_ONCE, request.source().rateLimit().connections()));
        ExecutorService threads = Executors.newFixedThreadPool(
                atOnce,
                new BasicThreadFactory.Builder()
                        .namingPattern("saltworks-stream-%d")
                        .daemon(true)
                        .build());
        try {
            Map<String, CompletableFuture<Json>> running = new LinkedHashMap<>();
            request.streams().forEach((name, stream) -> {
                Map<String, CompletableFuture<Json>> parents = new LinkedHashMap<>();
                stream.spec()
                        .units()
                        .parents()
                        .forEach(parent -> parents.put(parent.stream(), running.get(parent.stream())));
                running.forEach((earlier, result) -> {
                    if (readsRowsOf(stream, requireNonNull(request.streams().get(earlier)))) {
                        parents.put(earlier, result);
                    }
                });
                running.put(
                        name,
                        CompletableFuture.allOf(parents.values().toArray(CompletableFuture[]::new))
                                .thenApplyAsync(unused -> board.ended(name, ingest(name, stream, parents)), threads));
            });
            Map<String, Json> results = new LinkedHashMap<>();
            running.forEach((name, result) -> results.put(name, result.join()));
            return StreamResults.combined(results)
                    .with("source", request.source().name());
        } finally {
            threads.shutdown();
            platform.progress().status("");
        }
    }

    private static boolean readsRowsOf(IngestRequest stream, IngestRequest other) {
        return stream.spec().secondaryInputs().stream()
                .anyMatch(input -> input.path().equals(other.spec().asset().toString()));
    }

    private Json ingest(String name, IngestRequest stream, Map<String, CompletableFuture<Json>> parents) {
        for (Map.Entry<String, CompletableFuture<Json>> parent : parents.entrySet()) {
            if (parent.getValue().join().get("status").text().equals("failed")) {
                return RunRecord.failedResult(
                        stream, List.of("Not read, as its parent " + parent.getKey() + " failed."));
            }
        }
        if (platform.stopping()) {
            return RunRecord.failedResult(
                    stream, List.of("Not read, as the run was stopped. Run the same command again."));
        }
        return StreamResults.attempt(
                stream, () -> run.perform(board.platformOf(name), stream, "ingest", StreamRun::ingest));
    }
}
