package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.runtime.Launcher;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * One task of a pipeline.
 *
 * @param application empty for a dummy
 * @param arguments the application's input: templates, until the task is bound
 * @param timeout of each attempt; zero for none
 */
public record Task(
        String name,
        Type type,
        String application,
        Json arguments,
        List<String> after,
        int retries,
        Duration retryDelay,
        Duration timeout,
        String profile,
        boolean allowPartial) {
    static final String LOCAL = "local";
    static final long MAX_SECONDS = Duration.ofDays(366).toSeconds();

    private static final List<String> COMMON_KEYS = List.of(
            "name", "type", "after", "retries", "retryDelaySeconds", "timeoutSeconds", "profile", "allowPartial");

    public enum Type {
        SQL,
        APPLICATION,
        DUMMY
    }

    static Task read(ConfigValue task) {
        Type type = Type.valueOf(task.get("type")
                .require("Say sql, application or dummy.")
                .word("dummy", "dummy", "sql", "application")
                .toUpperCase(Locale.ROOT));
        List<String> own = switch (type) {
            case SQL -> List.of("steps");
            case APPLICATION -> List.of("application", "arguments");
            case DUMMY -> List.of();
        };
        task.allowing(Stream.concat(own.stream(), COMMON_KEYS.stream()).toArray(String[]::new));
        String application = switch (type) {
            case SQL -> "sql";
            case APPLICATION ->
                task.get("application")
                        .require("Name a folder of apps/, or a class.")
                        .text("");
            case DUMMY -> "";
        };
        Json arguments = type == Type.SQL
                ? Json.object()
                        .with(
                                "steps",
                                task.get("steps").require("List the SQL steps.").value())
                : task.get("arguments").object();
        return new Task(
                Definitions.name(task.get("name")),
                type,
                application,
                arguments,
                task.get("after").names(),
                (int) task.get("retries").whole(0, 0, 100),
                Duration.ofSeconds(task.get("retryDelaySeconds").whole(30, 0, MAX_SECONDS)),
                Duration.ofSeconds(task.get("timeoutSeconds").whole(0, 0, MAX_SECONDS)),
                task.get("profile").text(LOCAL),
                task.get("allowPartial").flag(false));
    }

    Task with(Json other) {
        return new Task(name, type, application, other, after, retries, retryDelay, timeout, profile, allowPartial);
    }

    /** Whether an application's result counts as success for this task. */
    public boolean accepts(Json result) {
        String status = result.get("status").text();
        return Launcher.exitCode(result) == 0 && (allowPartial || !status.equals("partial"));
    }

    /** In the format of a pipeline file. */
    Json toJson() {
        Json json = Json.object().with("name", name).with("type", type.name().toLowerCase(Locale.ROOT));
        json = switch (type) {
            case SQL -> json.withAll(arguments);
            case APPLICATION -> json.with("application", application).with("arguments", arguments);
            case DUMMY -> json;
        };
        return json.with("after", after)
                .with("retries", retries)
                .with("retryDelaySeconds", retryDelay.toSeconds())
                .with("timeoutSeconds", timeout.toSeconds())
                .with("profile", profile)
                .with("allowPartial", allowPartial);
    }
}
