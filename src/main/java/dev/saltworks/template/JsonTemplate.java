package dev.saltworks.template;

import dev.saltworks.api.Json;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON value whose strings are templates. No variable can change its structure. */
public sealed interface JsonTemplate extends Serializable {
    Members EMPTY = new Members(Map.of());

    /** A plain value; null if it is missing. */
    @Nullable
    Object fill(Scope scope);

    Stream<Template> templates();

    /** Reads the value's strings, and its members' names, as a job file's templates. */
    static JsonTemplate ofVariables(Json value) {
        if (value.isObject()) {
            Map<Template, JsonTemplate> members = new LinkedHashMap<>();
            value.members().forEach((name, member) -> members.put(Template.ofVariables(name), ofVariables(member)));
            return new Members(members);
        }
        if (value.isArray()) {
            return new Items(
                    value.items().stream().map(JsonTemplate::ofVariables).toList());
        }
        return value.isText() ? new Leaf(Template.ofVariables(value.text())) : new Fixed(value);
    }

    record Fixed(Json value) implements JsonTemplate {
        @Override
        public @Nullable Object fill(Scope scope) {
            return value.value();
        }

        @Override
        public Stream<Template> templates() {
            return Stream.of();
        }
    }

    record Leaf(Template template) implements JsonTemplate {
        @Override
        public @Nullable Object fill(Scope scope) {
            return template.value(scope);
        }

        @Override
        public Stream<Template> templates() {
            return Stream.of(template);
        }
    }

    record Items(List<JsonTemplate> items) implements JsonTemplate {
        @Override
        public List<@Nullable Object> fill(Scope scope) {
            return items.stream().map(item -> item.fill(scope)).toList();
        }

        @Override
        public Stream<Template> templates() {
            return items.stream().flatMap(JsonTemplate::templates);
        }
    }

    /** A member whose value is missing is left out. One that is written as null stays. */
    record Members(Map<Template, JsonTemplate> members) implements JsonTemplate {
        @Override
        public Map<String, @Nullable Object> fill(Scope scope) {
            Map<String, @Nullable Object> filled = new LinkedHashMap<>();
            members.forEach((name, member) -> {
                Object value = member.fill(scope);
                if (value != null || member instanceof Fixed) {
                    filled.put(name.render(scope), value);
                }
            });
            return filled;
        }

        @Override
        public Stream<Template> templates() {
            return Stream.concat(
                    members.keySet().stream(), members.values().stream().flatMap(JsonTemplate::templates));
        }

        public Optional<JsonTemplate> get(String name) {
            return Optional.ofNullable(members.get(Template.literal(name)));
        }

        public Members with(String name, JsonTemplate value) {
            Map<Template, JsonTemplate> more = new LinkedHashMap<>(members);
            more.put(Template.literal(name), value);
            return new Members(more);
        }
    }
}
