package dev.saltworks.pipeline;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.Text;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Makes a pipeline's templates concrete with an execution's context, in which each value stays a value. */
public final class PipelineBinder {
    private static final Pattern JOB_SYNTAX = Pattern.compile("\\$\\{|\\{\\{");

    private final Json context;
    private final Templates templates;

    public PipelineBinder(Json context) {
        if (!context.isObject()) {
            throw new RefusedException("The context is not a JSON object. Write it as {\"name\": value}.");
        }
        this.context = context;
        this.templates = Templates.of(context);
    }

    public Pipeline bind(Pipeline pipeline) {
        String place = "Pipeline " + pipeline.name();
        List<String> requires = pipeline.requires().stream()
                .map(asset -> AssetPath.parse(templates.text(place + ", requires", asset))
                        .toString())
                .toList();
        return pipeline.with(
                requires,
                pipeline.tasks().stream()
                        .map(task -> task.with(arguments(place + ", task " + task.name() + ", ", task)))
                        .toList());
    }

    private Json arguments(String place, Task task) {
        return switch (task.application()) {
            case "sql" ->
                task.arguments()
                        .with(
                                "steps",
                                task.arguments().get("steps").items().stream()
                                        .map(step -> except(
                                                "sql", step, (name, value) -> templates.render(place + name, value)))
                                        .toList());
            case "ingest", "egress" ->
                except(
                        "job",
                        task.arguments(),
                        (name, value) -> name.equals("set")
                                ? except("", value, (key, given) -> property(place + "set." + key, given))
                                : templates.render(place + name, value));
            default -> templates.render(place + "arguments", task.arguments());
        };
    }

    private static Json except(String kept, Json object, BiFunction<String, Json, Json> render) {
        Map<String, Json> members = object.members();
        members.replaceAll((name, value) -> name.equals(kept) ? value : render.apply(name, value));
        return Json.of(members);
    }

    /** A job reads JSON, references and variables out of a property's text, so a value must bring none of those. */
    private Json property(String place, Json given) {
        boolean jsonInText = given.isText() && given.text().matches("(?s)\\s*(\\[|\\{(?![{%#])).*\\{[{%].*");
        Json template = jsonInText ? Text.json(place, given.text()) : given;
        Json value = templates.render(place, template);
        Json harmless = Templates.of(context.mapText(text -> text.replaceAll("[{$]", "_")))
                .render(place, template);
        boolean bringsJson =
                template.isText() && !value.equals(template) && value.text().matches("(?s)\\s*(\\[|\\{(?!\\{)).*");
        if (bringsJson
                || JOB_SYNTAX.matcher(value.toString()).results().count()
                        > JOB_SYNTAX.matcher(harmless.toString()).results().count()) {
            throw new RefusedException(
                    place
                            + ": the context gives it a value that the job would read as JSON, a ${reference} or a {{variable}}. Write those into the pipeline, and pass only plain values.");
        }
        return value;
    }
}
