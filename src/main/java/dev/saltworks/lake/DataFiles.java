package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.RefusedException;
import dev.saltworks.format.GzipMembers;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/** The files at a location that is being registered. */
final class DataFiles {
    private static final int START = 1 << 20;

    private DataFiles() {}

    /** The file itself, or those in the folder at any depth, as Spark sees them. */
    static Stream<StoragePath> within(StoragePath place) {
        return place.isFolder()
                ? place.list().stream()
                        .filter(child -> !child.name().matches("[_.].*"))
                        .flatMap(DataFiles::within)
                : Stream.of(place);
    }

    /** As the first of them starts. */
    static String format(StoragePath place) {
        if (place.isFolder() && place.child("_delta_log").exists()) {
            return Location.DELTA;
        }
        String start = new String(start(place), UTF_8).replace("\uFEFF", "").stripLeading();
        return start.startsWith("PAR1") ? "parquet" : start.startsWith("{") || start.startsWith("[") ? "jsonl" : "csv";
    }

    /** The first bytes of the first of them, unpacked. */
    static byte[] start(StoragePath place) {
        StoragePath file = within(place)
                .findFirst()
                .orElseThrow(() -> new RefusedException(place + " holds no file. Give the folder of the data."));
        try (InputStream in = file.name().endsWith(".gz") ? new GzipMembers(file.open(0)) : file.open(0)) {
            return in.readNBytes(START);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
