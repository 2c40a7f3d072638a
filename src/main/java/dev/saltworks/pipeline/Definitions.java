package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Spelling;
import dev.saltworks.input.Text;
import dev.saltworks.runtime.Applications;
import dev.saltworks.store.StoragePath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A config folder's validated pipelines and schedulers, with SQL files inlined and job paths resolved. */
public record Definitions(List<Pipeline> pipelines, List<Scheduler> schedulers) {
    private static final Pattern TEMPLATE = Pattern.compile("\\{\\{\\s*[A-Za-z_]|\\{%\\s*[a-z]");

    /** Reads {@code pipelines/} and {@code schedulers/}, and reports all errors together, each with its file. */
    public static Definitions load(Platform platform, StoragePath folder) {
        List<String> faults = new ArrayList<>();
        List<Pipeline> pipelines = all(
                folder.child("pipelines"),
                Pipeline::name,
                faults,
                file -> resolveFiles(Pipeline.read(file), file, folder, platform));
        Set<String> categories = pipelines.stream().map(Pipeline::category).collect(Collectors.toSet());
        boolean pipelinesValid = faults.isEmpty();
        List<Scheduler> schedulers = all(folder.child("schedulers"), Scheduler::name, faults, file -> {
            Scheduler scheduler = Scheduler.read(file);
            if (pipelinesValid && !categories.contains(scheduler.category())) {
                file.get("category").fault(unknown(scheduler.category(), categories));
            }
            return scheduler;
        });
        if (!faults.isEmpty()) {
            throw new RefusedException(faults);
        }
        return new Definitions(pipelines, schedulers);
    }

    private static String unknown(String category, Collection<String> known) {
        return "no pipeline has the category \"" + category + "\". "
                + (known.isEmpty() ? "Put one into config/pipelines/." : Spelling.suggest(category, known));
    }

    private static <T> List<T> all(
            StoragePath folder, Function<T, String> name, List<String> faults, Function<ConfigValue, T> reader) {
        Map<String, StoragePath> seen = new HashMap<>();
        List<T> all = new ArrayList<>();
        for (StoragePath file : folder.list().stream()
                .filter(each -> each.name().matches("(?i)[^.].*\\.json"))
                .toList()) {
            try {
                ConfigValue config = ConfigValue.of(
                        file.toString(), Text.json(file.toString(), file.read().orElse(new byte[0])));
                T read = reader.apply(config);
                StoragePath other = seen.put(name.apply(read).toLowerCase(Locale.ROOT), file);
                if (other != null) {
                    config.get("name").fault("is that of " + other.name() + " too. Rename one.");
                }
                config.check();
                all.add(read);
            } catch (RefusedException e) {
                faults.addAll(e.faults());
            }
        }
        all.sort(Comparator.comparing(name));
        return all;
    }

    /** Names go into Airflow's ids, file names and URLs. */
    static String name(ConfigValue given) {
        String name = given.require("Give a name.").text("");
        if (!name.isEmpty() && !name.matches("\\w[\\w-]{0,99}")) {
            given.fault(given.value() + " cannot be a name. Use letters, digits, '_' and '-'.");
        }
        return name;
    }

    private static Pipeline resolveFiles(Pipeline pipeline, ConfigValue file, StoragePath folder, Platform platform) {
        Function<String, Optional<StoragePath>> files =
                name -> Stream.of(name, folder.parent() + "/" + name, folder + "/pipelines/" + name)
                        .limit(name.startsWith("/") || name.contains(":") ? 1 : 3)
                        .map(each -> StoragePath.of(each, platform::hadoop))
                        .filter(path -> path.exists() && !path.isFolder())
                        .findFirst();
        List<Task> tasks = pipeline.tasks().stream()
                .map(task -> resolveTask(task, file, files, platform))
                .toList();
        return pipeline.with(pipeline.requires(), tasks);
    }

    private static Task resolveTask(
            Task task, ConfigValue file, Function<String, Optional<StoragePath>> files, Platform platform) {
        Consumer<String> fault = text -> file.fault("task \"" + task.name() + "\": " + text);
        String application = task.application();
        Json arguments = task.arguments();
        if (!application.isEmpty()
                && !Applications.exists(application)
                && !TaskSubmitter.hasManifest(platform, application)) {
            fault.accept("there is no application \"" + application
                    + "\". Name a folder of apps/, or a class on SALTWORKS_CLASSPATH.");
        }
        if (Applications.takesJob(application)) {
            if (arguments.has("set") && !arguments.get("set").isObject()) {
                fault.accept("set is not a JSON object. Write it as {\"property\": value}.");
            }
            return task.with(arguments.with("job", job(arguments.get("job"), files, fault)));
        }
        if (application.equals("sql")) {
            List<Json> steps = ConfigValue.of(arguments).get("steps").oneOrMany().stream()
                    .map(step -> step(step.value(), files, fault))
                    .toList();
            return task.with(arguments.with("steps", steps));
        }
        return task;
    }

    private static Json step(Json step, Function<String, Optional<StoragePath>> files, Consumer<String> fault) {
        Map<String, Json> members = step.members();
        Json name = members.remove("sqlFile");
        if (name != null) {
            Optional<String> sql = files.apply(name.text())
                    .flatMap(StoragePath::read)
                    .map(content -> Text.decode(name.text(), content));
            if (members.put("sql", Json.of(sql.orElse(""))) != null) {
                fault.accept("a step has both sql and sqlFile. Keep one.");
            }
            if (sql.isEmpty()) {
                fault.accept("there is no file " + name.text() + ". Check the path.");
            }
        }
        if (TEMPLATE.matcher(members.getOrDefault("sql", Json.NULL).text()).find()) {
            fault.accept(
                    "SQL is no template, so that no value can change it. Write :name there, and \"params\": {\"name\": \"{{ name }}\"} in the step.");
        }
        return Json.of(members);
    }

    /** A URI is not checked here, since only the platform that runs the task may be able to reach it. */
    private static String job(Json job, Function<String, Optional<StoragePath>> files, Consumer<String> fault) {
        Optional<String> found = !job.isText()
                ? Optional.empty()
                : job.text().contains("://")
                        ? Optional.of(job.text())
                        : files.apply(job.text()).map(StoragePath::toString);
        if (found.isEmpty()) {
            fault.accept(
                    job.isText()
                            ? "there is no job file " + job.text() + ". Check the path."
                            : "an ingest or an egress names its job's file, as in \"arguments\": {\"job\": \"jobs/calls.json\", \"set\": {}}.");
        }
        return found.orElse("");
    }

    public List<Pipeline> of(String category) {
        List<Pipeline> found = pipelines.stream()
                .filter(pipeline -> pipeline.category().equals(category))
                .toList();
        if (found.isEmpty()) {
            throw new RefusedException("--category: "
                    + unknown(
                            category, pipelines.stream().map(Pipeline::category).toList()));
        }
        return found;
    }

    public Scheduler scheduler(String name) {
        return schedulers.stream()
                .filter(scheduler -> scheduler.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "There is no scheduler \"" + name + "\". List them with: saltworks scheduler list"));
    }
}
