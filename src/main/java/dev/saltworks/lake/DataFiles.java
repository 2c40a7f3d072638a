package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.RefusedException;
import dev.saltworks.format.Body;
import dev.saltworks.format.BodyDecoder;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.format.GzipMembers;
import dev.saltworks.spec.Decoding;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The files of rows that a user names: to register them, or as a secondary input. */
public final class DataFiles {
    private static final int START = 1 << 20;

    private DataFiles() {}

    /** The file itself, or those in the folder at any depth, as Spark sees them. */
    public static Stream<StoragePath> within(StoragePath place) {
        return place.isFolder()
                ? place.list().stream()
                        .filter(child -> !child.name().matches("[_.].*"))
                        .flatMap(DataFiles::within)
                : Stream.of(place);
    }

    /** As the first of them starts. */
    public static String format(StoragePath place) {
        if (place.isFolder() && place.child("_delta_log").exists()) {
            return Location.DELTA;
        }
        String start = new String(start(place), UTF_8).replace("\uFEFF", "").stripLeading();
        return start.startsWith("PAR1") ? "parquet" : start.startsWith("{") || start.startsWith("[") ? "jsonl" : "csv";
    }

    /** The first bytes of the first of them, unpacked. */
    public static byte[] start(StoragePath place) {
        StoragePath file = within(place)
                .findFirst()
                .orElseThrow(() -> new RefusedException(place + " holds no file. Give the folder of the data."));
        try (InputStream in = file.name().endsWith(".gz") ? new GzipMembers(file.open(0)) : file.open(0)) {
            return in.readNBytes(START);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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

    /** By the first of its files. */
    public static boolean isParquet(StoragePath place) throws IOException {
        Optional<StoragePath> first = within(place).findFirst();
        return first.isPresent() && head(first.get()).startsWith("PAR1");
    }
}
