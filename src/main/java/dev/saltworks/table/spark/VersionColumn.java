package dev.saltworks.table.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.TimePatterns;
import dev.saltworks.schema.Values;
import dev.saltworks.schema.VersionOrder;
import dev.saltworks.settings.Setting;
import dev.saltworks.write.ColumnPath;
import dev.saltworks.write.Deduplication;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** A column that says which version of a row is the newer, as SQL. It remembers the values that it could not put in order. */
final class VersionColumn {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final String SPELLING = "spelling ";

    private final ColumnPath column;
    private final @Nullable Functions functions;

    /** What the comparisons met, with one example of each kind from each task. */
    private record Sighting(String kind, String example) implements Serializable {}

    private record Functions(String name, String source, boolean declaredText, CollectionAccumulator<Sighting> seen) {}

    private VersionColumn(ColumnPath column, @Nullable Functions functions) {
        this.column = column;
        this.functions = functions;
    }

    /** With an order, it is compared by what its values mean, those in {@code _rescued_data} too. Its functions are registered in the session. */
    static VersionColumn of(SparkSession session, Deduplication.Version version) {
        if (version.order() == null) {
            return new VersionColumn(version.column(), null);
        }
        String name = "saltworks_version_" + NAMES.incrementAndGet();
        CollectionAccumulator<Sighting> seen = session.sparkContext().collectionAccumulator();
        Comparison comparison = new Comparison(version.source(), version.order(), seen);
        session.udf()
                .register(
                        name,
                        (UDF2<@Nullable Object, @Nullable String, @Nullable String>) comparison::key,
                        DataTypes.StringType);
        session.udf()
                .register(
                        name + "_compare",
                        (UDF3<@Nullable String, @Nullable String, Boolean, Integer>) comparison::compare,
                        DataTypes.IntegerType);
        return new VersionColumn(version.column(), new Functions(name, version.source(), version.declaredText(), seen));
    }

    /** Each task has a copy of its own. */
    private static final class Comparison implements Serializable {
        private static final long serialVersionUID = 1L;
        private static final String LOST_WITHOUT_VERSION = "lost";

        private final String source;
        private final VersionOrder order;
        private final CollectionAccumulator<Sighting> seen;
        private final HashSet<String> reported = new HashSet<>();

        Comparison(String source, VersionOrder order, CollectionAccumulator<Sighting> seen) {
            this.source = source;
            this.order = order;
            this.seen = seen;
        }

        @Nullable
        String key(@Nullable Object stored, @Nullable String rescued) {
            Object whole =
                    rescued == null ? null : Json.parse(rescued).get(source).value();
            Object value = whole != null ? whole : stored;
            String key = order.key(value);
            if (key != null && value != null) {
                VersionOrder.Kind kind = VersionOrder.Kind.of(key);
                report(kind.name(), value);
                String spelling = kind == VersionOrder.Kind.NUMBER ? VersionOrder.spelling(value) : null;
                if (spelling != null) {
                    report(SPELLING + spelling, value);
                }
            }
            return key;
        }

        int compare(@Nullable String incoming, @Nullable String stored, boolean matched) {
            if (incoming == null || stored == null) {
                if (matched && stored != null) {
                    report(LOST_WITHOUT_VERSION, "");
                }
                return Boolean.compare(incoming != null, stored != null);
            }
            return incoming.charAt(0) != stored.charAt(0)
                    ? 0
                    : Integer.signum(Arrays.compareUnsigned(incoming.getBytes(UTF_8), stored.getBytes(UTF_8)));
        }

        private void report(String kind, Object example) {
            if (reported.add(kind)) {
                seen.add(new Sighting(kind, StringUtils.abbreviate(Values.text(example), 60)));
            }
        }
    }

    /** What sorts as the versions do, within a table's alias if one is given. */
    String sortKey(String alias, boolean hasRescued) {
        String rescued =
                hasRescued ? Sql.of(ColumnPath.metadata(MetadataColumns.RESCUED), alias) : "CAST(NULL AS STRING)";
        return functions == null
                ? Sql.of(column, alias)
                : functions.name() + "(" + Sql.of(column, alias) + ", " + rescued + ")";
    }

    /** 1 if the new row s has the higher version, -1 if the stored row t has, and 0 if neither or if they have no order. */
    String comparison() {
        String incoming = sortKey("s", true);
        String stored = sortKey("t", true);
        return functions != null
                ? functions.name() + "_compare(" + incoming + ", " + stored + ", s." + MetadataColumns.JOB
                        + " IS NOT NULL)"
                : "CASE WHEN " + incoming + " <=> " + stored + " THEN 0 WHEN " + stored + " IS NULL OR " + incoming
                        + " > " + stored + " THEN 1 ELSE -1 END";
    }

    /** Once the rows have been compared. */
    List<String> warnings() {
        if (functions == null) {
            return List.of();
        }
        Map<String, String> examples = new TreeMap<>();
        functions.seen().value().forEach(sighting -> examples.putIfAbsent(sighting.kind(), sighting.example()));
        String field = "\"" + functions.source() + "\"";
        List<String> warnings = new ArrayList<>();
        if (examples.remove(Comparison.LOST_WITHOUT_VERSION) != null) {
            warnings.add("Some rows have no value in " + field
                    + ", and so did not replace the stored rows, which have one.");
        }
        Map<String, String> spellings = new TreeMap<>(examples);
        spellings.keySet().removeIf(kind -> !kind.startsWith(SPELLING));
        examples.keySet().removeAll(spellings.keySet());
        if (spellings.size() > 1) {
            warnings.add(
                    field + " has values such as " + Json.of(spellings.values())
                            + ", which were compared as plain numbers, so an older row may have won. If they are times in different units or release numbers, order by another field.");
        }
        String unreadable = examples.remove(VersionOrder.Kind.UNREADABLE.name());
        String text = examples.get(VersionOrder.Kind.TEXT.name());
        if (unreadable != null) {
            String pattern =
                    TimePatterns.reading(unreadable).stream().findFirst().orElse("PATTERN");
            warnings.add(field + " has values such as \"" + unreadable
                    + "\" that cannot be read as a time, so there the row that was read later wins. Say how they are written, as in "
                    + Setting.TYPES + "="
                    + Json.object()
                            .with(
                                    functions.source(),
                                    Json.object().with("type", "timestamp").with("format", pattern))
                    + ".");
        } else if (examples.size() > 1) {
            warnings.add(field + " has values of different kinds, such as " + Json.of(examples.values())
                    + ", which have no order, so an older row may have won. Declare its type in " + Setting.TYPES
                    + ".");
        } else if (text != null && !functions.declaredText()) {
            warnings.add(field + " has values such as \"" + text
                    + "\" that are neither a time nor a number, and were compared as text. If that is their order, declare it as string in "
                    + Setting.TYPES + "; else give it a type and a format there.");
        }
        return warnings;
    }
}
