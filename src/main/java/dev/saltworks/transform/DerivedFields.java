package dev.saltworks.transform;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Bound;
import dev.saltworks.spec.Columns;
import dev.saltworks.spec.DerivedField;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Adds a job's derived fields to a record, and turns its JSON fields into text. */
public record DerivedFields(Columns columns, Instant runStart) {

    /**
     * The record as it is to be stored. The argument is not changed, since it may be part of the response.
     *
     * @param variables the text of each variable; null for one without a value
     */
    public Map<String, Object> apply(
            Map<String, Object> record,
            @Nullable Object response,
            Function<String, @Nullable String> variables,
            Consumer<String> warn) {
        if (isNoOp()) {
            return record;
        }
        Map<String, Object> result = new LinkedHashMap<>(record);
        for (DerivedField field : columns.derived()) {
            Object source = source(field, result, response, variables);
            Object value = source == null ? null : derive(field, source);
            if (value == null && source != null && field.kind() != DerivedField.Kind.REGEXP && !source.equals("")) {
                warn.accept(Setting.DERIVED_FIELDS + ": some sources of \"" + field.name() + "\" are not of its type or"
                        + " format, and leave it null. Check the formula against the source field.");
            }
            Object displaced = result.put(field.name(), value);
            boolean converted =
                    value != null && field.origin().equals(new DerivedField.FromField(new FieldPath(field.name())));
            if (displaced != null
                    && !converted
                    && (value == null || !Values.text(displaced).equals(Values.text(value)))) {
                String kept = ColumnNames.free(field.name(), result.keySet());
                result.put(kept, displaced);
                warn.accept(Setting.DERIVED_FIELDS + ": the records have a field \"" + field.name()
                        + "\" of their own, whose value is stored too, as \"" + kept
                        + "\". Give the derived field another name, or leave \"" + kept
                        + "\" out with " + Setting.SCHEMA + ".");
            }
        }
        for (FieldPath path : columns.jsonFields()) {
            result = withJsonText(result, path.text());
        }
        return result;
    }

    private @Nullable Object source(
            DerivedField field,
            Map<String, Object> record,
            @Nullable Object response,
            Function<String, @Nullable String> variables) {
        if (field.origin() instanceof DerivedField.FromField from) {
            return from.path().isIn(record)
                    ? from.path().in(record)
                    : from.path().in(response);
        }
        if (field.origin() instanceof DerivedField.FromText from) {
            Optional<String> sole = from.text().soleVariable();
            return sole.isPresent()
                    ? variables.apply(sole.get())
                    : from.text().render(name -> Objects.requireNonNullElse(variables.apply(name), ""));
        }
        Bound ago = ((DerivedField.FromClock) field.origin()).ago();
        return Instant.ofEpochMilli(ago == null ? runStart.toEpochMilli() : ago.at(runStart));
    }

    private static @Nullable Object derive(DerivedField field, Object source) {
        String text = Values.text(source);
        return switch (field.kind()) {
            case EPOC ->
                source instanceof Instant instant
                        ? (Long) instant.toEpochMilli()
                        : field.time().read(source);
            case STRING -> text;
            case REGEXP -> {
                Matcher match = requireNonNull(field.regex()).matcher(text);
                yield match.find() ? match.group(Math.min(1, match.groupCount())) : null;
            }
            case NUMBER -> Values.number(text.strip());
            case INT, INTEGER, LONG ->
                Values.number(text.strip().replaceFirst("\\.0+$", "")) instanceof Long whole ? whole : null;
            case BOOLEAN -> text.matches("(?i)true|false") ? Boolean.valueOf(text) : null;
        };
    }

    private static Map<String, Object> withJsonText(Map<?, ?> members, String path) {
        Map<String, Object> copy = new LinkedHashMap<>();
        members.forEach((key, value) -> {
            String name = (String) key;
            if (value != null && path.equals(name)) {
                copy.put(name, Json.of(value).toString());
            } else {
                copy.put(name, path.startsWith(name + ".") ? within(value, path.substring(name.length() + 1)) : value);
            }
        });
        return copy;
    }

    private static @Nullable Object within(@Nullable Object value, String path) {
        if (value instanceof List<?> items) {
            return items.stream().map(item -> within(item, path)).toList();
        }
        return value instanceof Map<?, ?> members ? withJsonText(members, path) : value;
    }

    public boolean isNoOp() {
        return columns.derived().isEmpty() && columns.jsonFields().isEmpty();
    }
}
