package dev.saltworks.connector;

import dev.saltworks.api.Json;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.schema.Values;
import dev.saltworks.spec.Parameter;
import dev.saltworks.spec.ParameterSpec;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Template;
import dev.saltworks.spec.Tick;
import dev.saltworks.state.FileVersion;
import dev.saltworks.state.Interval;
import dev.saltworks.state.WorkUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The value of each variable in one request. A variable with no value yet is null. */
public record RequestVariables(
        StreamSpec spec, boolean firstRun, Credentials credentials, WorkUnit work, Query query, Position at) {

    /** The variables of a work unit's first request, without credentials. */
    public static RequestVariables of(StreamSpec spec, boolean firstRun, WorkUnit work) {
        return new RequestVariables(
                spec, firstRun, Credentials.of(spec), work, Query.whole(work, spec), Position.START);
    }

    public @Nullable String text(String name) {
        Object value = value(name);
        return value == null ? null : Values.text(value);
    }

    /** A variable without a value is rendered as empty text. */
    public String render(Template template) {
        return template.render(name -> Objects.requireNonNullElse(text(name), ""));
    }

    public @Nullable Object value(String name) {
        for (Parameter parameter : spec.parameters().defined()) {
            if (parameter.name().equals(name)) {
                return value(parameter);
            }
        }
        ParameterSpec.IdRange range = spec.parameters().idRange();
        if (range != null && (name.equals(range.low()) || name.equals(range.high()))) {
            return name.equals(range.low()) ? query.ids().low() : query.ids().high();
        }
        String file = work.unit().values().get(FileVersion.PATH);
        if (file != null && name.equals(FileVersion.NAME)) {
            return file.substring(file.lastIndexOf('/') + 1);
        }
        return work.unit().values().getOrDefault(name, credentials.variables().get(name));
    }

    private @Nullable Object value(Parameter parameter) {
        if (parameter instanceof Parameter.Constant constant) {
            return fill((firstRun ? constant.first() : constant.later()).value());
        }
        if (parameter instanceof Parameter.Watermark bound) {
            Tick tick = spec.planSpec().tick();
            Interval asked = query.asked(work, tick);
            long high = spec.parameters().inclusiveEnd() ? asked.high() - 1 : asked.high();
            return bound.format().write(bound.high() ? high : asked.low());
        }
        if (parameter instanceof Parameter.Group group) {
            Map<String, Object> members = new LinkedHashMap<>();
            group.members().forEach(member -> members.computeIfAbsent(member.name(), name -> value(member)));
            return members;
        }
        return paged((Parameter.Paged) parameter);
    }

    private @Nullable Object paged(Parameter.Paged parameter) {
        Paging paging = ConnectorFactory.of(spec).paging();
        return switch (parameter.role()) {
            case PAGESTART ->
                at.offset() != null ? at.offset() : paging.offset().initial();
            case PAGENO -> at.number() != null ? at.number() : paging.number().initial();
            case PAGESIZE -> {
                Long size = at.size() != null ? at.size() : paging.size().initial();
                // A source with a cap refuses a page that would reach past it.
                boolean trim = size != null && paging.style() == Paging.Style.OFFSET && at.rows() < paging.cap();
                yield size != null && trim ? (Long) Math.min(size, paging.cap() - at.rows()) : size;
            }
            case SESSION -> cursor(parameter.initial());
        };
    }

    /** A string, or a {@link Json} that keeps its type in a JSON body and is sent as text anywhere else. */
    private @Nullable Object cursor(Json initial) {
        if (at.token() != null && ConnectorFactory.of(spec).paging().style() == Paging.Style.CURSOR) {
            String token = credentials.secrets().unmask(at.token());
            return at.tokenIsJson() ? Json.parse(token) : token;
        }
        Object first = fill(initial.value());
        return first == null || first instanceof String ? first : Json.of(first);
    }

    /**
     * Substitutes variables in the strings of a JSON value. A member that is only a variable without a value is left
     * out, and a cursor keeps its JSON type.
     */
    private @Nullable Object fill(@Nullable Object value) {
        if (value instanceof String text) {
            Template template = new Template(text);
            Optional<String> sole = template.soleVariable();
            if (sole.isEmpty()) {
                return render(template);
            }
            Object inner = value(sole.get());
            return inner == null || inner instanceof Json ? inner : Values.text(inner);
        }
        if (value instanceof Map<?, ?> members) {
            Map<String, Object> filled = new LinkedHashMap<>();
            members.forEach((name, member) -> {
                Object content = fill(member);
                if (content != null || member == null) {
                    filled.put(render(new Template((String) name)), content);
                }
            });
            return filled;
        }
        return value instanceof List<?> items ? items.stream().map(this::fill).toList() : value;
    }
}
