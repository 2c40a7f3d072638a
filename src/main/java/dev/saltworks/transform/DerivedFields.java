package dev.saltworks.transform;

import static java.util.Objects.requireNonNull;

import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Bound;
import dev.saltworks.spec.DerivedField;
import dev.saltworks.template.Scope;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Adds a job's derived fields to a record. */
record DerivedFields(List<DerivedField> fields, Instant runStart) {

    /** Returns a copy. */
    Map<String, Object> addTo(
            Map<String, Object> record, @Nullable Object response, Scope variables, Consumer<String> warn) {

        Map<String, Object> result = new LinkedHashMap<>(record);
        for (DerivedField field : fields) {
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

        return result;
    }

    private @Nullable Object source(
            DerivedField field, Map<String, Object> record, @Nullable Object response, Scope variables) {
        if (field.origin() instanceof DerivedField.FromField from) {
            return from.path().isIn(record)
                    ? from.path().in(record)
                    : from.path().in(response);
        }
        if (field.origin() instanceof DerivedField.FromText from) {
            Object value = from.text().value(variables);
            return value == null ? null : Values.text(value);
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
}
