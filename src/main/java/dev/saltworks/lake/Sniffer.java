package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.RefusedException;
import dev.saltworks.store.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Tells from the start of its first file how Spark must read some data, so that no value is changed or dropped. */
final class Sniffer {
    private static final int SAMPLE = 1 << 20;

    private static final Map<String, String> CSV =
            Map.of("header", "true", "enforceSchema", "false", "multiLine", "true", "escape", "\"");

    private Sniffer() {}

    static boolean isPlainCsv(Map<String, String> options) {
        return options.entrySet().containsAll(CSV.entrySet())
                && options.keySet().stream()
                        .allMatch(name ->
                                CSV.containsKey(name) || name.matches("mode|sep|encoding|dateFormat|timestampFormat"));
    }

    static InputStream open(Place file) throws IOException {
        return file.name().endsWith(".gz") ? new GZIPInputStream(file.open(0)) : file.open(0);
    }

    static String format(Place place) {
        if (place.isFolder() && place.child("_delta_log").exists()) {
            return Location.DELTA;
        }
        String start = new String(start(place), UTF_8).stripLeading();
        return start.startsWith("PAR1") ? "parquet" : start.startsWith("{") || start.startsWith("[") ? "jsonl" : "csv";
    }

    static Map<String, String> options(String format, Place place, Map<String, String> given) {
        Map<String, String> options = new TreeMap<>();
        if (format.equals("parquet")) {
            return Map.of("mergeSchema", "true");
        }
        byte[] start = start(place);
        options.put("mode", "FAILFAST");
        if (format.equals("jsonl")) {
            options.put("prefersDecimal", "true");
        } else {
            String header = new String(start, UTF_8)
                    .stripLeading()
                    .replaceAll("\"[^\"]*\"", "")
                    .lines()
                    .findFirst()
                    .orElse("");
            String separator = Stream.of(",", ";", "\t", "|")
                    .max(Comparator.comparingInt(
                            each -> header.length() - header.replace(each, "").length()))
                    .orElseThrow();
            boolean wide = new String(start, UTF_8)
                    .lines()
                    .skip(1)
                    .limit(5)
                    .filter(line -> !line.isBlank())
                    .allMatch(line -> line.matches(".*[;\t].*"));
            if (!header.contains(separator)
                    && wide
                    && new String(start, UTF_8).lines().count() > 1
                    && !given.containsKey("sep")) {
                throw new RefusedException(
                        place
                                + " seems to have a title above its header. Remove it, or if the file has one column, give --option sep=,");
            }
            options.putAll(CSV);
            options.put("sep", separator);
        }
        options.putAll(given);
        if (!options.containsKey("encoding") && !isUtf8(start)) {
            throw new RefusedException(place
                    + " is not UTF-8 text. Name its encoding, as in --option encoding=windows-1252 or UTF-16, or its format, as in parquet="
                    + place);
        }
        return options;
    }

    private static boolean isUtf8(byte[] start) {
        return !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(start), CharBuffer.allocate(start.length), false)
                .isError();
    }

    private static byte[] start(Place place) {
        Place file = files(place)
                .findFirst()
                .orElseThrow(() -> new RefusedException(place + " holds no file. Give the folder of the data."));
        try (InputStream in = open(file)) {
            return in.readNBytes(SAMPLE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Stream<Place> files(Place place) {
        return place.isFolder()
                ? place.list().stream()
                        .filter(child -> !child.name().matches("[_.].*"))
                        .flatMap(Sniffer::files)
                : Stream.of(place);
    }
}
