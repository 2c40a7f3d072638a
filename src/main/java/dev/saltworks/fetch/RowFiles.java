package dev.saltworks.fetch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saltworks.format.Body;
import dev.saltworks.format.BodyDecoder;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.spec.Decoding;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A file or a folder of rows, as a secondary input names one. */
public final class RowFiles {
    private RowFiles() {}

    /** The rows, if they are Delta or Parquet, which only Spark reads. */
    public static Optional<Dataset<Row>> bySpark(Supplier<SparkSession> spark, StoragePath place) throws IOException {
        if (place.isFolder() && place.child("_delta_log").exists()) {
            return Optional.of(spark.get().read().format("delta").load(place.uri()));
        }
        List<StoragePath> all = within(place);
        return !all.isEmpty() && head(all.get(0)).startsWith("PAR1")
                ? Optional.of(spark.get().read().parquet(place.uri().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0")))
                : Optional.empty();
    }

    /** The file itself, or those in the folder at any depth. */
    public static List<StoragePath> within(StoragePath place) {
        return !place.isFolder()
                ? List.of(place)
                : place.list().stream()
                        .filter(child ->
                                !child.name().startsWith("_") && !child.name().startsWith("."))
                        .flatMap(child -> within(child).stream())
                        .toList();
    }

    /** Reads CSV, JSON or Avro. The expected columns help to find a CSV header. */
    public static Body read(StoragePath file, Collection<String> expected, Consumer<String> warn) throws IOException {
        String type = isCsv(file) ? "text/csv" : "";
        try (InputStream in = file.open(0)) {
            Body body = BodyDecoder.read(
                    in, type, file.name(), Decoding.DETECTED, new ExpectedColumns(Set.copyOf(expected), Set.of()));
            body.warnings().forEach(warning -> warn.accept(file + ": " + BodyDecoder.withoutAdvice(warning)));
            return body;
        }
    }

    public static boolean isCsv(StoragePath file) throws IOException {
        return !file.name().matches("(?i).*\\.(json|jsonl|ndjson|avro)(\\.gz)?")
                && !head(file).matches("(?s)[\\[{].*");
    }

    private static String head(StoragePath file) throws IOException {
        try (InputStream in = file.open(0)) {
            return new String(in.readNBytes(4), ISO_8859_1);
        }
    }
}
