package dev.saltworks.schema;

import static java.util.Objects.requireNonNull;

import dev.saltworks.schema.Type.Field;
import dev.saltworks.schema.Type.Struct;
import dev.saltworks.settings.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out the columns that a table needs for a batch: it adds fields and widens numbers, and does nothing else. */
public final class SchemaEvolution {
    private static final int MAX_NAMED = 20;

    /** Spark's planning time grows faster than the columns: 2,000 take minutes. */
    private static final int MANY_MEMBERS = 200;

    private static final int MANY_COLUMNS = 1_000;

    private final DeclaredSchema declared;
    private final Supplier<ObservedTypes> readStored;
    private final List<String> widened = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> leftOut = new ArrayList<>();
    private @Nullable ObservedTypes stored;
    private int columns;
    private String widestPath = "";
    private int widest;
    private int newAtTop;

    /**
     * The outcome.
     *
     * @param widened the changed types, as messages; if there is any, the stored rows must be rewritten
     * @param tooWide a warning if the columns are so many that writing them is slow
     */
    public record Result(Struct columns, List<String> widened, List<String> warnings, Optional<String> tooWide) {}

    private SchemaEvolution(DeclaredSchema declared, Supplier<ObservedTypes> readStored) {
        this.declared = declared;
        this.readStored = readStored;
    }

    /**
     * Evolves a table's columns.
     *
     * @param stored the observed types of the table's rows, asked for only if a number has outgrown its column
     */
    public static Result of(
            Struct existing, ObservedTypes batch, DeclaredSchema declared, Supplier<ObservedTypes> stored) {
        SchemaEvolution evolution = new SchemaEvolution(declared, stored);
        Struct columns = evolution.struct(existing, batch, "", UnaryOperator.identity());
        if (!evolution.leftOut.isEmpty()) {
            evolution.warnings.add("Left out, as " + Setting.SCHEMA + " does not list them: "
                    + evolution.leftOut.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
                    + (evolution.leftOut.size() > MAX_NAMED ? " and more" : "")
                    + ". Set " + Setting.SCHEMA_FILTERING + "=false to keep them.");
        }
        return new Result(columns, evolution.widened, evolution.warnings, evolution.tooWide(existing));
    }

    private Optional<String> tooWide(Struct existing) {
        String slow = "The table has " + columns + " columns, which makes every run slow. ";
        if (widest >= MANY_MEMBERS || (columns >= MANY_COLUMNS && widest > MAX_NAMED)) {
            String path = widestPath.replace("[]", "");
            return Optional.of(slow + "\"" + path + "\" has " + widest
                    + " members; if its keys are open-ended, keep it as JSON text with " + Setting.JSON_FIELDS + "="
                    + path
                    + (existing.fields().isEmpty() ? "" : ", in a new major version in " + Setting.ASSET) + ".");
        }
        return Optional.of(slow + "If the records' keys are open-ended, list the wanted ones in " + Setting.SCHEMA
                        + ", or point " + Setting.RECORDS + " one level higher and name their object in "
                        + Setting.JSON_FIELDS + ".")
                .filter(warning -> newAtTop >= MANY_MEMBERS);
    }

    /** {@code fromRoot} navigates from the observed types of whole rows to those at this path. */
    private Struct struct(
            Struct existing, ObservedTypes observed, String path, Function<ObservedTypes, ObservedTypes> fromRoot) {
        String prefix = path.isEmpty() ? "" : path + ".";
        Set<String> sources = new LinkedHashSet<>();
        existing.fields().forEach(field -> sources.add(field.source()));
        observed.members().forEach((source, member) -> {
            if (declared.leavesOut(path, source)) {
                if (member.determinesType() && !sources.contains(source)) {
                    leftOut.add(prefix + source);
                }
            } else if (member.determinesType() || declared.typeOf(prefix + source) != null) {
                sources.add(source);
            }
        });
        declared.types().keySet().stream()
                .filter(key -> !declared.isPattern(key)
                        && key.startsWith(prefix)
                        && key.substring(prefix.length()).matches("[^.\\[]+"))
                .forEach(key -> sources.add(key.substring(prefix.length())));
        if (sources.size() > ObservedTypes.MAX_COLUMNS - columns) {
            throw ObservedTypes.tooWide(path.isEmpty() ? "their top-level members" : "the members of \"" + path + "\"");
        }
        columns += sources.size();

        Map<String, Field> old = new HashMap<>();
        existing.fields().forEach(field -> old.put(field.source(), field));
        if (path.isEmpty()) {
            newAtTop = (int) sources.stream()
                    .filter(source -> !old.containsKey(source) && declared.typeOf(source) == null)
                    .count();
        } else if (sources.size() > widest && !declared.closed().contains(path)) {
            widest = sources.size();
            widestPath = path;
        }
        Map<String, String> names = ColumnNames.assign(
                sources.stream().filter(source -> !old.containsKey(source)).toList(),
                existing,
                path.isEmpty(),
                declared);
        List<Field> fields = new ArrayList<>();
        for (String source : sources) {
            Field field = old.get(source);
            Function<ObservedTypes, ObservedTypes> step =
                    parent -> parent.members().getOrDefault(source, new ObservedTypes());
            Type type = type(
                    field == null ? null : field.type(), step.apply(observed), prefix + source, fromRoot.andThen(step));
            fields.add(new Field(field == null ? requireNonNull(names.get(source)) : field.name(), source, type));
        }
        return new Struct(fields);
    }

    private Type type(
            @Nullable Type existing,
            ObservedTypes observed,
            String path,
            Function<ObservedTypes, ObservedTypes> fromRoot) {
        Type wanted = declared.typeOf(path);
        if (existing != null && wanted != null && !sameKind(existing, wanted)) {
            warnings.add("\"" + path + "\" is declared " + wanted + ", but the table holds it as " + existing
                    + ", which stands. To change a type, write to a new major version in " + Setting.ASSET + ".");
        }
        Type type = existing != null
                ? existing
                : wanted != null ? wanted : observed.inferredType(declared.findsTimeAt(path));
        if (type instanceof Struct struct) {
            Struct filled = struct(struct, observed, path, fromRoot);
            // Parquet cannot hold a struct without fields.
            return filled.fields().isEmpty() ? Type.Scalar.STRING : filled;
        }
        if (type instanceof Type.Array array) {
            return new Type.Array(type(
                    existing == null ? null : array.element(),
                    observed.element(),
                    path + "[]",
                    fromRoot.andThen(ObservedTypes::element)));
        }
        if (existing == null || wanted != null || !observed.outgrows(existing)) {
            return type;
        }
        if (stored == null) {
            stored = readStored.get();
        }
        Type wider = new ObservedTypes()
                .merge(fromRoot.apply(stored))
                .merge(observed)
                .numberType()
                .orElse(existing);
        if (!wider.equals(existing)) {
            widened.add("\"" + path + "\" from " + existing + " to " + wider);
        }
        return wider;
    }

    private static boolean sameKind(Type existing, Type wanted) {
        return (existing instanceof Struct || existing instanceof Type.Array)
                ? existing.getClass().equals(wanted.getClass())
                : existing.equals(wanted);
    }
}
