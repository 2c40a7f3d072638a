package dev.saltworks.fetch;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.format.Body;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.SparkTypes;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.SecondaryInput;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Reads secondary inputs on the driver. CSV, JSON and Avro need no Spark; Parquet, Delta and assets do. */
public final class SecondaryInputs {
    private final Platform platform;
    private final Function<String, StoragePath> files;
    private final Function<AssetPath, Dataset<Row>> assets;
    private final Consumer<String> warn;

    public SecondaryInputs(
            Platform platform,
            Function<String, StoragePath> files,
            Function<AssetPath, Dataset<Row>> assets,
            Consumer<String> warn) {
        this.platform = platform;
        this.files = files;
        this.assets = assets;
        this.warn = warn;
    }

    /** The wanted fields of each row that passes the filters, as text. A field that is null is left out. */
    public List<Map<String, String>> read(SecondaryInput input) {
        Rows rows = new Rows(input);
        try {
            if (AssetPath.looksLike(input.path())) {
                rows.addAll(assets.apply(AssetPath.parse(input.path())));
            } else {
                readFiles(files.apply(input.path()), rows);
            }
        } catch (IOException | UncheckedIOException | FailedException e) {
            throw refusal(input, "cannot be read: " + e.getMessage());
        }
        return rows.checked();
    }

    private void readFiles(StoragePath place, Rows rows) throws IOException {
        if (!place.exists()) {
            throw refusal(rows.input, "does not exist. Give a file, a folder or an asset path.");
        }
        Optional<Dataset<Row>> table = RowFiles.bySpark(platform::spark, place);
        table.ifPresent(rows::addAll);
        for (StoragePath file : table.isPresent() ? List.<StoragePath>of() : RowFiles.within(place)) {
            try (Body body = RowFiles.read(file, rows.needed, warn)) {
                body.records().drain(Long.MAX_VALUE, rows::add);
            }
        }
    }

    private static RefusedException refusal(SecondaryInput input, String text) {
        return new RefusedException(Setting.SECONDARY_INPUT + ": " + input.path() + " " + text);
    }

    private final class Rows {
        final SecondaryInput input;
        final Set<String> needed = new LinkedHashSet<>();
        final Set<String> seen = new LinkedHashSet<>();
        final Set<String> found = new HashSet<>();
        final Set<Map<String, String>> kept = new LinkedHashSet<>();
        long blank;
        boolean partial;

        Rows(SecondaryInput input) {
            this.input = input;
            needed.addAll(input.fields());
            needed.addAll(input.filters().keySet());
        }

        /** Only the columns that are needed come to the driver, each combination once and in a steady order. */
        void addAll(Dataset<Row> table) {
            seen.addAll(List.of(table.columns()));
            Column[] columns = Stream.of(table.columns())
                    .filter(name -> needed.stream().anyMatch(field -> (field + ".").startsWith(name + ".")))
                    .peek(found::add)
                    .map(name -> functions.col("`" + name.replace("`", "``") + "`"))
                    .toArray(Column[]::new);
            if (columns.length > 0) {
                table.select(columns)
                        .distinct()
                        .sort(columns)
                        .collectAsList()
                        .forEach(row -> add(SparkTypes.plain(row)));
            }
        }

        void add(Map<String, Object> row) {
            seen.addAll(row.keySet());
            Map<String, String> values = new LinkedHashMap<>();
            for (String field : needed) {
                FieldPath path = new FieldPath(field);
                Object value = path.in(row);
                if (path.isIn(row)) {
                    found.add(field);
                }
                // As in a unit watermark's list, spaces around a value are no part of it.
                if (value != null && !Values.text(value).isBlank()) {
                    values.put(field, Values.text(value).strip());
                }
            }
            boolean passes = input.filters().entrySet().stream()
                    .allMatch(filter -> values.containsKey(filter.getKey())
                            && filter.getValue()
                                    .matcher(values.get(filter.getKey()))
                                    .matches());
            values.keySet().retainAll(input.fields());
            if (passes && values.isEmpty()) {
                blank++;
            } else if (passes) {
                partial |= values.size() < input.fields().size();
                kept.add(values);
            }
        }

        List<Map<String, String>> checked() {
            for (String field : needed) {
                if (!seen.isEmpty() && !found.contains(field)) {
                    throw refusal(
                            input,
                            "has no field \"" + field + "\". Name one of: "
                                    + seen.stream().limit(30).collect(Collectors.joining(", ")) + ".");
                }
            }
            if (blank > 0) {
                warn.accept(Setting.SECONDARY_INPUT + ": " + input.path() + " has rows with no value in "
                        + String.join(", ", input.fields()) + ", which are passed over.");
            }
            if (partial) {
                warn.accept(Setting.SECONDARY_INPUT + ": some rows of " + input.path() + " lack one of "
                        + String.join(", ", input.fields())
                        + ", and their requests go without it. To pass them over, filter that field with \".+\".");
            }
            return List.copyOf(kept);
        }
    }
}
