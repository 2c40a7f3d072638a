package dev.saltworks.pipeline;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.Text;
import dev.saltworks.runtime.Applications;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Renders a pipeline's templates with an execution's context. Context values cannot inject SQL or job syntax. */
final class PipelineBinder {
    private static final Pattern JOB_SYNTAX = Pattern.compile("\\{%|\\$\\{|\\{\\{");

    private final Json context;
    private final Templates templates;

    PipelineBinder(Json context) {
        if (!context.isObject()) {
            throw new RefusedException("The context is not a JSON object. Write it as {\"name\": value}.");
        }
        this.context = context;
        this.templates = Templates.of(context);
    }

    Pipeline bind(Pipeline pipeline) {
        String location = "Pipeline " + pipeline.name();
        List<String> requires = pipeline.requires().stream()
                .map(asset -> AssetPath.parse(templates.text(location + ", requires", asset))
                        .toString())
                .toList();
        return pipeline.with(
                requires,
                pipeline.tasks().stream()
                        .map(task -> task.with(arguments(location + ", task " + task.name() + ", ", task)))
                        .toList());
    }

    private Json arguments(String location, Task task) {
        Json arguments = task.arguments();
        BiFunction<String, Json, Json> render = (name, value) -> templates.render(location + name, value);
        if (task.application().equals("sql")) {
            List<Json> steps = arguments.get("steps").items().stream()
                    .map(step -> renderExcept("sql", step, render))
                    .toList();
            return arguments.with("steps", steps);
        }
        if (!Applications.takesJob(task.application())) {
            return render.apply("arguments", arguments);
        }
        return renderExcept(
                "job",
                arguments,
                (name, value) -> name.equals("set") || (name.equals("vars") && value.isObject())
                        ? renderExcept("", value, (key, given) -> property(location + name + "." + key, given))
                        : render.apply(name, value));
    }

    private static Json renderExcept(String kept, Json object, BiFunction<String, Json, Json> render) {
        Map<String, Json> members = object.members();
        members.replaceAll((name, value) -> name.equals(kept) ? value : render.apply(name, value));
        return Json.of(members);
    }

    /** A job expands JSON, references and variables in a property's text, so a context value must not add any. */
    private Json property(String location, Json given) {
        boolean jsonInText = given.isText() && given.text().matches("(?s)\\s*(\\[|\\{(?![{%#])).*\\{[{%].*");
        Json template = jsonInText ? Text.json(location, given.text()) : given;
        Json value = templates.render(location, template);
        Json sanitized = Templates.of(context.mapText(text -> text.replaceAll("[{$]", "_")))
                .render(location, template);
        boolean injectsJson =
                template.isText() && !value.equals(template) && value.text().matches("(?s)\\s*(\\[|\\{(?!\\{)).*");
        if (injectsJson
                || JOB_SYNTAX.matcher(value.toString()).results().count()
                        > JOB_SYNTAX.matcher(sanitized.toString()).results().count()) {
            throw new RefusedException(
                    location
                            + ": the context gives it a value that the job would read as JSON, a ${reference} or a {{variable}}. Write those into the pipeline, and pass only plain values.");
        }
        return value;
    }
}
