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
 * @param version of the asset's Delta table, which it pins; -1 if the rows were registered where they lie
 * @param schema Spark's JSON form of it
 * @param registered where the rows lie, if not in the asset's table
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

    /** What the source calls its top-level columns. */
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
