package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.store.Lock;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** Writes an asset's job states, revisions, and the head that publishes them. Requires the asset's lock. */
final class AssetMetadataWriter {
    private final Asset asset;
    private final Lock lock;
    private final BooleanSupplier stopping;
    private final List<String> warnings = new ArrayList<>();
    private AssetHead head;

    AssetMetadataWriter(Asset asset, Lock lock, BooleanSupplier stopping) {
        this.asset = asset;
        this.lock = lock;
        this.stopping = stopping;
        this.head = asset.head();
    }

    AssetHead head() {
        return head;
    }

    void storeStates(String runId, Map<String, Json> states) {
        new StateFiles(asset).store(runId, states, head);
    }

    /** Stores the next revision, and returns the head that will make it active. Every step is idempotent. */
    AssetHead publish(AssetHead next, long rows, Json schema, Provenance provenance, List<Location> registered) {
        int number = head.revision() + 1;
        long version = registered.isEmpty() ? next.deltaVersion() : -1;
        Revision revision = new Revision(asset.path().at(number), version, rows, schema, provenance, registered);
        StoredJson.write(
                StoredJson.numbered(asset.metadata("revisions"), number),
                revision.toJson().with("previousVersion", head.deltaVersion()));
        new StateFiles(asset).storeRevision(number, next);
        revision.upstream().forEach(upstream -> link(upstream, revision.path()));
        asset.dataset().mergeSchema(schema, provenance.publishTime(), stopping);
        return next.withRevisions(next.firstKept(), number).withUpstream(revision.upstream());
    }

    /** The upstream asset's folder may be read-only. That is only a warning, as the revision has its own lineage. */
    private void link(AssetPath upstream, AssetPath downstream) {
        String name = UUID.nameUUIDFromBytes(downstream.toString().getBytes(UTF_8)) + ".json";
        StoragePath links = asset.lake().asset(upstream).downstreamOf(requireNonNull(upstream.revision()));
        try {
            StoredJson.write(links.child(name), Json.object().with("path", downstream));
        } catch (UncheckedIOException e) {
            warnings.add("The folder of " + upstream + " cannot be written (" + e.getCause()
                    + "), so saltworks show does not list " + downstream
                    + " as its downstream. saltworks catalog lineage does.");
        }
    }

    List<String> warnings() {
        return warnings;
    }

    void advance(AssetHead next) {
        lock.confirm();
        StoragePath heads = asset.metadata("heads");
        AssetHead written = next.numbered(head.number() + 1);
        StoredJson.write(StoredJson.numbered(heads, written.number()), written.toJson());
        head = written;
        StoredJson.numbers(heads).stream()
                .filter(number -> number < written.number())
                .forEach(number -> StoredJson.numbered(heads, number).delete());
        new StateFiles(asset).deleteUnused(written);
    }
}
