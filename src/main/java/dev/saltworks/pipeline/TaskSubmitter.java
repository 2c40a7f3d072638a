package dev.saltworks.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.lake.Lake;
import dev.saltworks.runtime.Config;
import dev.saltworks.store.StoragePath;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Submits a task through the Python package of {@code etl.py}. Input goes in a file, never on the command line. */
final class TaskSubmitter {
    private static final long POLL_MILLIS = 200;

    private TaskSubmitter() {}

    private static String home(Platform platform) {
        return platform.setting("saltworks.home").orElse(".");
    }

    static boolean hasManifest(Platform platform, String application) {
        return application.matches("\\w[\\w.-]*")
                && Stream.of(Config.find(null, "apps_dir").orElse("apps"), home(platform) + "/apps")
                        .anyMatch(apps -> Files.isRegularFile(Path.of(apps, application, "manifest.json")));
    }

    static Json run(Platform platform, Task task) {
        try {
            Path folder = Files.createTempDirectory("saltworks-task");
            try {
                return run(platform, task, folder);
            } finally {
                StoragePath.of(folder.toString(), platform::hadoop).delete();
            }
        } catch (IOException e) {
            throw new FailedException(
                    "The profile " + task.profile() + " could not be started (" + e.getMessage()
                            + "). It needs python3 on the PATH, or SALTWORKS_PYTHON.",
                    e);
        }
    }

    private static Json run(Platform platform, Task task, Path folder) throws IOException {
        Path input =
                Files.writeString(folder.resolve("input.json"), task.arguments().toString());
        Path output = folder.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        platform.environment("SALTWORKS_PYTHON").orElse("python3"),
                        "-m",
                        "saltworks",
                        "--action=run",
                        "--app-name=" + task.application(),
                        "--profile-name=" + task.profile(),
                        "--run-args=" + input)
                .redirectOutput(output.toFile());
        builder.environment().put("SALTWORKS_LAKE", Lake.of(platform).root().toString());
        Path python = Path.of(home(platform), "src/main/python").toAbsolutePath();
        builder.environment().merge("PYTHONPATH", python.toString(), (old, ours) -> ours + File.pathSeparator + old);
        Process process = builder.start();
        process.getOutputStream().close();
        Thread logger = new Thread(() -> process.errorReader(UTF_8).lines().forEach(platform.progress()::event));
        logger.setDaemon(true);
        logger.start();
        // Signal only once: the first signal cancels the remote run, but a second would exit and leave it running.
        for (boolean signalled = false; process.isAlive(); Thread.interrupted()) {
            if (platform.stopping() && !signalled) {
                signalled = process.toHandle().destroy();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
        try {
            logger.join(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        try {
            return Json.parse(Files.readString(output));
        } catch (IllegalArgumentException e) {
            throw new FailedException("The profile " + task.profile() + " ended with code " + process.exitValue()
                    + " and no result. The task's log says why.");
        }
    }
}
