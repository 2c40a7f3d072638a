package dev.saltworks.transform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RecordTransform;
import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Columns;
import dev.saltworks.spec.DerivedField;
import dev.saltworks.spec.Incremental;
import dev.saltworks.spec.NestedTable;
import dev.saltworks.spec.Plugin;
import dev.saltworks.spec.RecordMarks;
import dev.saltworks.spec.RowStep;
import dev.saltworks.template.Scope;
import dev.saltworks.template.Template;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes a record what it is to be stored as: by a stream's steps, then its derived fields, its JSON fields and its nested tables. */
public record RecordTransformer(Columns columns, Instant runStart) {
    private static final Pattern SAYS_NO = Pattern.compile("(?i)|false|f|no|n|off|null|none|0[0.: -]*");

    private static final Set<String> OF_REPLIES = Set.of("response", "headers", "create", "poll");

    /** The response that a record came in, and the variables of its request. */
    public record Origin(@Nullable Object response, Map<String, String> headers, Scope variables) {}

    /** Whether a record cannot be changed until the whole response has come. A derived field falls back on the response's. */
    public boolean needsResponse(boolean hasEnvelope) {
        return columns.steps().stream().anyMatch(RecordTransformer::needsResponse)
                || (hasEnvelope
                        && columns.derived().stream()
                                .anyMatch(field -> field.origin() instanceof DerivedField.FromField));
    }

    private static boolean needsResponse(RowStep step) {
        return step instanceof RowStep.NameColumns
                || step.templates()
                        .flatMap(template -> template.variables().stream())
                        .anyMatch(OF_REPLIES::contains);
    }

    /** The record as it is to be stored, or {@link RecordMarks#FILTERED_OUT}. The argument is not changed. */
    public Map<String, Object> apply(Map<String, Object> raw, Origin origin, Consumer<String> warn) {
        Map<String, Object> record = raw;
        RowStep.MarkDeleted deletes = null;
        RowStep.Check broken = null;
        for (RowStep step : columns.steps()) {
            if (step instanceof RowStep.MarkDeleted mark) {
                deletes = mark;
                if (mark.condition() != null && saysDeleted(mark.condition(), scope(record, origin))) {
                    return tombstone(raw, origin);
                }
            } else if (step instanceof RowStep.Check check) {
                broken = broken != null || holds(check, scope(record, origin)) ? broken : check;
            } else {
                record = apply(step, record, origin, warn);
            }
            if (RecordMarks.isFilteredOut(record)) {
                // The row no longer passes the filter, and a bookmark read never lists all rows, so it is deleted now.
                boolean leaves = deletes != null
                        && deletes.whenFiltered()
                        && origin.variables().get(Incremental.Bookmark.VARIABLE) != null;
                return leaves ? tombstone(raw, origin) : record;
            }
        }
        if (broken != null) {
            throw failure(broken, record);
        }
        if (!columns.derived().isEmpty()) {
            record = new DerivedFields(columns.derived(), runStart)
                    .addTo(record, origin.response(), origin.variables(), warn);
        }
        for (FieldPath path : columns.jsonFields()) {
            record = FieldEditor.edit(
                    record,
                    path.text(),
                    false,
                    (object, name) -> object.computeIfPresent(
                            name, (same, value) -> Json.of(value).toString()));
        }
        for (NestedTable nested : columns.nested()) {
            record = Unnesting.moveOut(nested, record, warn);
        }
        return record;
    }

    /** To Jinja any text is true. A flag that is written as text must not delete the rows for which it says no. */
    private static boolean saysDeleted(Template condition, Scope scope) {
        return condition.isTrue(scope)
                && !(condition.value(scope) instanceof String text
                        && SAYS_NO.matcher(text.strip()).matches());
    }

    /** The tombstone of a record's key, for a stream with deletes. The record may hold only its key, so a step that fails on it is skipped. */
    public Map<String, Object> tombstone(Map<String, Object> raw, Origin origin) {
        Map<String, Object> record = raw;
        List<String> kept = List.of();
        for (RowStep step : columns.steps()) {
            if (step instanceof RowStep.MarkDeleted mark) {
                kept = mark.kept();
            } else if (!(step instanceof RowStep.Where || step instanceof RowStep.Check)) {
                try {
                    Map<String, Object> changed = apply(step, record, origin, warning -> {});
                    record = RecordMarks.isFilteredOut(changed) ? record : changed;
                } catch (FailedException lacksField) {
                    // If that leaves it without a key, it is set aside like any such record.
                }
            }
        }
        return RecordMarks.tombstone(FieldEditor.keep(record, kept));
    }

    /** A check that cannot be worked out, as for a missing field, is broken. */
    private static boolean holds(RowStep.Check check, Scope scope) {
        try {
            return check.condition().isTrue(scope);
        } catch (FailedException e) {
            return false;
        }
    }

    /** The record is shown as it would be stored, so without what is dropped or hashed. */
    private static FailedException failure(RowStep.Check check, Map<String, Object> record) {
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        check.key().forEach(part -> shown.put(part.text(), part.in(record)));
        check.condition().references().stream()
                .filter(reference -> reference.variable().equals("record"))
                .map(reference -> new FieldPath(reference.field()))
                .filter(field -> field.isIn(record))
                .forEach(field -> shown.put(field.text(), field.in(record)));
        shown.putAll(check.key().isEmpty() ? record : Map.of());
        return new FailedException("checks: " + check.condition().text() + " does not hold for the record "
                + StringUtils.abbreviate(Json.of(shown).toString(), 300)
                + ". Mend it in the source, leave it out with where, or change the check.");
    }

    private static Map<String, Object> apply(
            RowStep step, Map<String, Object> record, Origin origin, Consumer<String> warn) {
        if (step instanceof RowStep.Where where) {
            return where.condition().isTrue(scope(record, origin)) ? record : RecordMarks.FILTERED_OUT;
        }
        if (step instanceof RowStep.Add add) {
            Object value = add.value().fill(scope(record, origin));
            return FieldEditor.edit(
                    record,
                    add.path(),
                    true,
                    (object, name) -> object.put(name, value instanceof Json json ? json.value() : value));
        }
        if (step instanceof RowStep.Hash hash) {
            return editAll(
                    record,
                    hash.paths(),
                    (object, name) -> object.computeIfPresent(name, (same, value) -> hashed(value, hash.key())));
        }
        if (step instanceof RowStep.Custom custom) {
            return transformed(record, custom.plugin());
        }
        if (step instanceof RowStep.Drop drop) {
            return editAll(record, drop.paths(), Map::remove);
        }
        if (step instanceof RowStep.Keep keep) {
            return FieldEditor.keep(record, keep.paths());
        }
        if (step instanceof RowStep.Rename rename) {
            return FieldEditor.edit(
                    record, rename.path(), false, (object, name) -> rename(object, name, rename.name(), warn));
        }
        return named(record, ((RowStep.NameColumns) step).names(), origin);
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> transformed(Map<String, Object> record, Plugin<RecordTransform> plugin) {
        Json result = Json.of(plugin.<@Nullable Json>call(transform -> transform.apply(Json.of(record))));
        if (!result.isNull() && !result.isObject()) {
            throw new FailedException(plugin + " gave no object. Return a record, or null to leave it out.");
        }
        return result.isNull() ? RecordMarks.FILTERED_OUT : (Map<String, Object>) requireNonNull(result.value());
    }

    private static Scope scope(Map<String, Object> record, Origin origin) {
        return name -> switch (name) {
            case "record" -> record;
            case "response" -> origin.response();
            case "headers" -> origin.headers();
            default -> origin.variables().get(name);
        };
    }

    private static Map<String, Object> editAll(Map<String, Object> record, List<String> paths, FieldEditor.Edit edit) {
        Map<String, Object> edited = record;
        for (String path : paths) {
            edited = FieldEditor.edit(edited, path, false, edit);
        }
        return edited;
    }

    private static String hashed(Object value, String key) {
        byte[] bytes =
                value instanceof byte[] given ? given : Values.text(value).getBytes(UTF_8);
        return key.isEmpty()
                ? DigestUtils.sha256Hex(bytes)
                : new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(bytes);
    }

    /** The field keeps its place among the others. */
    private static void rename(Map<String, Object> object, String from, String to, Consumer<String> warn) {
        Map<String, Object> before = new LinkedHashMap<>(object);
        object.clear();
        before.forEach((name, value) -> {
            if (name.equals(from) || !name.equals(to)) {
                object.put(name.equals(from) ? to : name, value);
            } else if (value != null) {
                String free = ColumnNames.free(to, before.keySet());
                object.put(free, value);
                warn.accept("rename: the records have a field \"" + to + "\" of their own, which is stored as \"" + free
                        + "\". Drop it, or choose another name.");
            }
        });
    }

    /** A row that is an array has come as the one field {@code value}. So have the names, if they are the first row. */
    private static Map<String, Object> named(Map<String, Object> record, FieldPath path, Origin origin) {
        Object found = path.in(origin.response());
        boolean isRow = found instanceof Map;
        if (!((found instanceof Map<?, ?> row ? row.get("value") : found) instanceof List<?> names)) {
            throw new FailedException(
                    "columns: the response has no list of names at \"" + path + "\". Check that path.");
        }
        if (!(record.get("value") instanceof List<?> cells) || cells.size() > names.size()) {
            throw new FailedException("columns: a row is no array, or has more values than the " + names.size()
                    + " names at \"" + path + "\". Check that path, and " + Setting.RECORDS + ".");
        }
        if (isRow && cells.equals(names)) {
            return RecordMarks.FILTERED_OUT;
        }
        return ColumnNames.zip(
                names.stream().map(name -> columnName(Json.of(name), path)).toList(), cells);
    }

    private static String columnName(Json name, FieldPath path) {
        if (name.isObject() && !name.has("name")) {
            throw new FailedException(
                    "columns: the objects at \"" + path + "\" have no member \"name\". Name a list of texts.");
        }
        return (name.isObject() ? name.get("name") : name).text("");
    }
}
