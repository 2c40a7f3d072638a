package dev.saltworks.lake;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.schema.DeltaSchema;
import java.util.List;
import java.util.stream.Stream;

/**
 * One published state of an asset.
 *
 * @param path with the revision's number
 * @param version the Delta version that it pins; -1 for registered external data
 * @param schema in Spark's JSON format
 * @param registered the locations of external data; empty if the rows are in the asset's table
 */
public record Revision(
        AssetPath path, long version, long rowCount, Json schema, Provenance provenance, List<Location> registered) {
    public int number() {
        return requireNonNull(path.revision());
    }

    public boolean isRegistered() {
        return !registered.isEmpty();
    }

    public List<AssetPath> upstream() {
        return provenance.origin().upstream();
    }

    /** The top-level columns' original names in the source. */
    public Stream<String> sourceNames() {
        return schema.get("fields").items().stream().map(DeltaSchema::sourceOf);
    }

    Json toJson() {
        return provenance
                .toJson()
                .with("path", path)
                .with("version", version)
                .with("rowCount", rowCount)
                .with("schema", schema)
                .with("registered", registered.stream().map(Location::toJson).toList());
    }

    static Revision fromJson(Json json, AssetPath path, long version) {
        List<Location> registered =
                json.get("registered").items().stream().map(Location::fromJson).toList();
        return new Revision(
                path,
                registered.isEmpty() ? version : -1,
                json.get("rowCount").number(0),
                json.get("schema"),
                Provenance.fromJson(json),
                registered);
    }
}
