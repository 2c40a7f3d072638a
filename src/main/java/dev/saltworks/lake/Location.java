package dev.saltworks.lake;

import dev.saltworks.api.Json;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a revision's rows are stored.
 *
 * @param format {@code delta}, {@code parquet}, {@code csv} or {@code jsonl}
 * @param version of a Delta table; null for the other formats
 * @param options Spark's reader options
 * @param size of the files when they were registered, to notice a change; empty for Delta
 */
public record Location(String format, String uri, @Nullable Long version, Map<String, String> options, String size) {
    public static final String DELTA = "delta";

    public static Location ofTable(String uri, long version) {
        return new Location(DELTA, uri, version, Map.of(), "");
    }

    public Json toJson() {
        Json json = Json.object().with("format", format).with("uri", uri).with("version", version);
        return format.equals(DELTA) ? json : json.with("options", options).with("size", size);
    }

    static Location fromJson(Json json) {
        Map<String, String> options = new TreeMap<>();
        json.get("options").members().forEach((name, value) -> options.put(name, value.text()));
        return new Location(
                json.get("format").text(),
                json.get("uri").text(),
                json.has("version") ? json.get("version").number(0) : null,
                options,
                json.get("size").text(""));
    }
}
