package dev.saltworks.runtime;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import dev.saltworks.config.dil.JobFile;
import dev.saltworks.config.dil.JobReader;
import dev.saltworks.config.source.SourceFile;
import dev.saltworks.input.Text;
import dev.saltworks.store.StoragePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Turns an application's outcome into a result with {@code status}, {@code warnings} and {@code errors}. */
public final class Launcher {
    private Launcher() {}

    /** An application's input, from a JSON object or the location of a file that holds one. */
    public static Json input(String application, String given, Platform platform) {
        if (given.strip().startsWith("{")) {
            return Text.json("The input", given);
        }
        StoragePath file = StoragePath.of(given, platform::hadoop);
        byte[] content = (file.isFolder() ? Optional.<byte[]>empty() : file.read())
                .orElseThrow(() -> new RefusedException(
                        "There is no file " + given + ". Give a JSON object, or the path of one."));
        if (!Applications.takesJob(application)) {
            return Text.json(given, content);
        }
        if (SourceFile.read(file.name(), content).isPresent()) {
            return Json.object().with("job", given);
        }
        Json input = Json.of(JobFile.read(given, content));
        // A job file is passed by name, since its name gives the default asset and its folder resolves relative paths.
        return input.has("job") ? input : Json.object().with("job", given);
    }

    public static Json run(String application, Platform platform, Json input) {
        Secrets secrets = Secrets.NONE.andWrittenIn("", input);
        RunContext context = new RunContext(platform, application, secrets.redact(input));
        Json result = result(() -> {
            if (!input.isObject()) {
                throw new RefusedException("An application's input is a JSON object. Write it as {\"name\": value}.");
            }
            return Applications.find(application).run(context, input);
        });
        if (!context.published().isEmpty()) {
            result = result.has("assets") ? result : result.with("assets", context.published());
            // "refused" means that nothing was written, which is no longer true.
            result = result.get("status").text().equals("refused") ? result.with("status", "failed") : result;
        }
        List<Object> warnings = new ArrayList<>(result.get("warnings").items());
        warnings.addAll(context.warnings());
        return result.with("warnings", secrets.redact(Json.of(warnings)))
                .with("errors", secrets.redact(result.get("errors")));
    }

    /** Runs the work and returns its result. An exception becomes a refused or failed result. */
    public static Json result(Supplier<Json> work) {
        Json result;
        try {
            result = work.get();
        } catch (RefusedException e) {
            return ended("refused", e.faults());
        } catch (Exception e) {
            if (FailedException.within(e).isEmpty()) {
                LoggerFactory.getLogger(Launcher.class).error("The application failed", e);
            }
            return failed(FailedException.explain(e));
        }
        return complete(result);
    }

    public static Json failed(String error) {
        return ended("failed", List.of(error));
    }

    public static Json refused(String error) {
        return ended("refused", List.of(error));
    }

    private static Json complete(Json result) {
        return result.with("status", result.get("status").text("succeeded"))
                .with("warnings", messages(result.get("warnings")))
                .with("errors", messages(result.get("errors")));
    }

    /** Replaces any remaining setting placeholders in messages by their property names in a job file. */
    private static List<Json> messages(Json list) {
        return JobReader.NAMES.spell(list).items();
    }

    private static Json ended(String status, List<String> errors) {
        return complete(Json.object().with("status", status).with("errors", errors));
    }

    public static int exitCode(Json result) {
        return switch (result.get("status").text()) {
            case "failed" -> 1;
            case "refused" -> 2;
            default -> 0;
        };
    }
}
