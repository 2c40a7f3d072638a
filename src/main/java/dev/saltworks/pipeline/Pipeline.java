package dev.saltworks.pipeline;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Spelling;
import dev.saltworks.lake.Lake;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tasks whose dependencies form a DAG.
 *
 * @param requires the assets that must exist before any task starts
 * @param patience how long to wait for them
 * @param tasks each after those that it depends on
 */
public record Pipeline(
        String name,
        String description,
        String team,
        String category,
        List<String> requires,
        Duration patience,
        List<Task> tasks) {
    /** Faults are noted in the member. */
    static Pipeline read(ConfigValue file) {
        file.allowing("name", "description", "team", "category", "requires", "requiresTimeoutSeconds", "tasks");
        Map<String, Task> tasks = new LinkedHashMap<>();
        for (ConfigValue each : file.get("tasks").require("List the tasks.").oneOrMany()) {
            Task task = Task.read(each);
            if (tasks.put(task.name(), task) != null) {
                each.fault("a second task is named \"" + task.name() + "\". Rename one.");
            }
        }
        return new Pipeline(
                Definitions.name(file.get("name")),
                file.get("description").text(""),
                file.get("team").text(""),
                Definitions.name(file.get("category")),
                file.get("requires").oneOrMany().stream()
                        .map(asset -> asset.text(""))
                        .toList(),
                Duration.ofSeconds(file.get("requiresTimeoutSeconds")
                        .whole(Duration.ofDays(1).toSeconds(), 0, Task.MAX_SECONDS)),
                ordered(tasks, file));
    }

    /** One that has been checked before, from {@link #toJson}. */
    public static Pipeline fromJson(Json json) {
        ConfigValue member = ConfigValue.of(json);
        Pipeline pipeline = read(member);
        member.check();
        return pipeline;
    }

    private static List<Task> ordered(Map<String, Task> tasks, ConfigValue file) {
        Set<Task> placed = new LinkedHashSet<>();
        tasks.values().forEach(task -> place(task, tasks, new ArrayList<>(), placed, file));
        return List.copyOf(placed);
    }

    private static void place(
            Task task, Map<String, Task> tasks, List<String> path, Set<Task> placed, ConfigValue file) {
        if (path.contains(task.name())) {
            file.fault("the tasks form a cycle: "
                    + String.join(" after ", path.subList(path.indexOf(task.name()), path.size())) + " after "
                    + task.name() + ". Remove one of these dependencies.");
        } else if (!placed.contains(task)) {
            path.add(task.name());
            for (String name : task.after()) {
                Task earlier = tasks.get(name);
                if (earlier == null) {
                    file.fault("task \"" + task.name() + "\" comes after \"" + name + "\", which is no task. "
                            + Spelling.suggest(name, tasks.keySet()));
                } else {
                    place(earlier, tasks, path, placed, file);
                }
            }
            path.remove(task.name());
            placed.add(task);
        }
    }

    Pipeline with(List<String> otherRequires, List<Task> otherTasks) {
        return new Pipeline(name, description, team, category, otherRequires, patience, otherTasks);
    }

    /** The first required asset that the lake lacks. */
    public Optional<String> missing(Lake lake) {
        return requires.stream()
                .map(AssetPath::parse)
                .filter(path -> lake.asset(path).revision(path.revision()).isEmpty())
                .map(AssetPath::toString)
                .findFirst();
    }

    /** In the form of its file. */
    public Json toJson() {
        return Json.object()
                .with("name", name)
                .with("description", description)
                .with("team", team)
                .with("category", category)
                .with("requires", requires)
                .with("requiresTimeoutSeconds", patience.toSeconds())
                .with("tasks", tasks.stream().map(Task::toJson).toList());
    }
}
