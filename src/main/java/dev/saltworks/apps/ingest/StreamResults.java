package dev.saltworks.apps.ingest;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.RunRecord;
import dev.saltworks.run.SourceRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.LoggerFactory;

/** Makes one result of those of a source's streams. */
public final class StreamResults {
    private StreamResults() {}

    /** A job's own result, or those of the source's chosen streams together. */
    public static Json of(SourceRequest request, Function<IngestRequest, Json> work) {
        if (request.isJob()) {
            return work.apply(request.job());
        }
        Map<String, Json> results = new LinkedHashMap<>();
        request.streams().forEach((name, stream) -> {
            if (request.chosen().contains(name)) {
                results.put(name, attempt(stream, () -> work.apply(stream)));
            }
        });
        return combined(results);
    }

    /** What goes wrong with one stream fails only that one. */
    static Json attempt(IngestRequest stream, Supplier<Json> work) {
        try {
            Json result = work.get();
            return result.with("status", result.get("status").text("succeeded"));
        } catch (RefusedException e) {
            return RunRecord.failedResult(stream, e.faults());
        } catch (Exception e) {
            // Spark throws checked exceptions that it does not declare.
            LoggerFactory.getLogger(StreamResults.class).error(stream.spec().forUser(ExceptionUtils.getStackTrace(e)));
            return RunRecord.failedResult(stream, List.of(FailedException.explain(e)));
        }
    }

    static boolean succeeded(Json result) {
        return result.get("status").text().equals("succeeded");
    }

    static Json combined(Map<String, Json> results) {
        return Json.object()
                .with("status", results.values().stream().allMatch(StreamResults::succeeded) ? "succeeded" : "failed")
                .with(
                        "assets",
                        results.values().stream()
                                .flatMap(result -> result.get("assets").items().stream())
                                .toList())
                .with(
                        "published",
                        results.values().stream()
                                .flatMap(result -> result.get("published").items().stream())
                                .toList())
                .with("streams", results)
                .with("warnings", messages(results, "warnings"))
                .with("errors", messages(results, "errors"));
    }

    private static List<String> messages(Map<String, Json> results, String kind) {
        return results.entrySet().stream()
                .flatMap(stream -> stream.getValue().get(kind).items().stream()
                        .map(message -> stream.getKey() + ": " + message.text()))
                .toList();
    }
}
