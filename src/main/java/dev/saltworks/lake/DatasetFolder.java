package dev.saltworks.lake;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.SchemaCompatibility;
import dev.saltworks.store.Lock;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One dataset in the lake: its metadata, its assets, and the checks on new revisions. It need not exist yet. */
public final class DatasetFolder {
    private final Lake lake;
    private final DatasetPath path;
    private final StoragePath folder;

    DatasetFolder(Lake lake, DatasetPath path, StoragePath folder) {
        this.lake = lake;
        this.path = path;
        this.folder = folder;
    }

    public DatasetPath path() {
        return path;
    }

    /** Numbered files of which the last is current, since not every file system replaces a file atomically. */
    private StoragePath entries() {
        return folder.child("_saltworks").child("dataset");
    }

    public Optional<DatasetEntry> entry() {
        return StoredJson.numbers(entries()).stream()
                .max(Long::compare)
                .flatMap(last -> StoredJson.read(StoredJson.numbered(entries(), last)))
                .map(DatasetEntry::fromJson);
    }

    /** The assets that have a folder. Some may have no revision yet. */
    public List<Asset> assets() {
        return folder.list().stream()
                .flatMap(table -> Lake.pathOf(table.name()).stream())
                .map(each -> lake.asset(path.asset(each)))
                .toList();
    }

    /** The lower minor versions, highest first. */
    List<DatasetFolder> earlier() {
        return path.minor() == 1
                ? List.of()
                : lake.minors(path.name(), path.major()).stream()
                        .filter(other -> other.path.minor() < path.minor())
                        .sorted(Comparator.comparingInt(other -> -other.path.minor()))
                        .toList();
    }

    /** The schema that a new revision must agree with: this version's or, until that has an asset, the last minor version's. */
    public Optional<Json> schema() {
        return Stream.concat(Stream.of(this), earlier().stream())
                .filter(dataset ->
                        dataset.assets().stream().anyMatch(asset -> asset.head().revision() >= 0))
                .flatMap(dataset -> dataset.entry().stream())
                .map(DatasetEntry::schema)
                .filter(schema -> !schema.isNull())
                .findFirst();
    }

    public void requireOpen(Instant now) {
        Optional<Instant> expiry = entry().flatMap(DatasetEntry::expirationTime);
        if (expiry.isPresent() && !expiry.get().isAfter(now)) {
            throw new RefusedException("The dataset " + path + " expired at " + expiry.get()
                    + ", and takes nothing new. Write to a new version, or run: saltworks catalog expire " + path
                    + " --never");
        }
    }

    public void requireCompatible(Json later) {
        List<String> faults = schema().map(
                        earlier -> SchemaCompatibility.of(earlier, later).faults())
                .orElse(List.of());
        if (!faults.isEmpty()) {
            throw new RefusedException(
                    "The schema is not compatible with that of " + path + ": " + String.join("; ", faults)
                            + ". Keep those columns as they were, or write to a new major version.");
        }
    }

    /** Merges the columns of a new revision into the dataset's schema. */
    void mergeSchema(Json columns, Instant now, BooleanSupplier stopping) {
        update(
                now,
                stopping,
                entry -> entry.withSchema(SchemaCompatibility.of(schema().orElse(columns), columns)
                        .schema()));
    }

    /** Changes the entry. A new one starts with the last minor version's owner and description. */
    public void update(Instant now, BooleanSupplier stopping, UnaryOperator<DatasetEntry> change) {
        if (entry().filter(entry -> change.apply(entry).equals(entry)).isPresent()) {
            return;
        }
        try (Lock lock = folder.child("_saltworks")
                .child("lock")
                .awaitLock(stopping, () -> {})
                .orElseThrow(() -> new FailedException(
                        "Another run is still changing the dataset " + path + ". Try again when it has ended."))) {
            DatasetEntry entry = change.apply(entry().orElseGet(() -> first(now)));
            lock.confirm();
            StoredJson.write(StoredJson.numbered(entries(), StoredJson.lastNumber(entries()) + 1), entry.toJson());
        }
    }

    private DatasetEntry first(Instant now) {
        Optional<DatasetEntry> last =
                earlier().stream().flatMap(dataset -> dataset.entry().stream()).findFirst();
        return new DatasetEntry("", "", "", now, Optional.empty(), Json.NULL)
                .described(
                        last.map(DatasetEntry::author),
                        last.map(DatasetEntry::description),
                        last.map(DatasetEntry::team));
    }
}
