package dev.saltworks.lake;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.store.JsonPatch;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Stores job states: the current ones, and a snapshot for each revision. A small state is stored whole. A large one is
 * stored once as a base, and from then on as a {@link JsonPatch} against the base, until the patch grows too large.
 */
record StateFiles(Asset asset) {
    /** The format version of a file that refers to a base. */
    private static final int FORMAT = 2;

    private static final int MIN_SIZE_TO_PATCH = 16 << 10;

    /** A patch must be smaller than the state's size divided by this. */
    private static final int PATCH_DIVISOR = 32;

    private StoragePath ofRun(String runId) {
        return asset.metadata("state").child(runId + ".json");
    }

    private StoragePath ofRevision(long revision) {
        return StoredJson.numbered(asset.metadata("coverage"), revision);
    }

    /** Each base file is named after the first revision that can refer to it. */
    private StoragePath bases() {
        return asset.metadata("state-bases");
    }

    private static Optional<Json> entries(StoragePath file) {
        return StoredJson.read(file, FORMAT).map(content -> content.get("jobs"));
    }

    private static void write(StoragePath file, Map<String, Json> entries) {
        boolean patched = entries.values().stream().anyMatch(entry -> entry.has("base"));
        StoredJson.write(
                file, patched ? FORMAT : StoredJson.FORMAT, Json.object().with("jobs", entries));
    }

    private Optional<Json> base(Json entry) {
        return StoredJson.read(bases().child(entry.get("base").text())).map(content -> content.get("state"));
    }

    private Optional<Json> resolve(Json entry) {
        return entry.has("base")
                ? base(entry).map(base -> JsonPatch.apply(base, entry.get("patch")))
                : Optional.of(entry);
    }

    /** Empty if a concurrent commit has just deleted the file. */
    Optional<Json> read(String job, String runId) {
        return entries(ofRun(runId)).flatMap(all -> resolve(all.get(job)));
    }

    FailedException missing(String runId) {
        return StoredJson.damaged(ofRun(runId), "it is missing, or its base in " + bases() + " is");
    }

    /** Empty once the revision is past its retention. */
    Optional<Map<String, Json>> readRevision(int revision) {
        return entries(ofRevision(revision)).map(all -> {
            Map<String, Json> states = all.members();
            states.replaceAll((job, entry) -> resolve(entry)
                    .orElseThrow(
                            () -> StoredJson.damaged(ofRevision(revision), "its base in " + bases() + " is missing")));
            return states;
        });
    }

    private Map<String, Json> entriesOf(AssetHead head) {
        Map<String, Json> entries = new TreeMap<>();
        head.jobs()
                .forEach((job, runId) -> entries.put(
                        job,
                        entries(ofRun(runId)).orElseThrow(() -> missing(runId)).get(job)));
        return entries;
    }

    /** The states take effect only when a head refers to the run. */
    void store(String runId, Map<String, Json> states, AssetHead head) {
        Map<String, Json> entries = new TreeMap<>(states);
        entries.replaceAll((job, state) -> entryFor(job, state, head));
        if (!entries.isEmpty()) {
            write(ofRun(runId), entries);
        }
    }

    private Json entryFor(String job, Json state, AssetHead head) {
        int size = state.toString().length();
        if (size < MIN_SIZE_TO_PATCH) {
            return state;
        }
        return Optional.ofNullable(head.jobs().get(job))
                .flatMap(runId -> entries(ofRun(runId)))
                .map(all -> all.get(job))
                .filter(last -> last.has("base"))
                .flatMap(last -> base(last).map(base -> last.with("patch", JsonPatch.between(base, state))))
                .filter(entry -> entry.toString().length() < size / PATCH_DIVISOR)
                .orElseGet(() -> {
                    String name = (head.revision() + 1) + "_" + UUID.randomUUID() + ".json";
                    StoredJson.write(bases().child(name), Json.object().with("state", state));
                    return Json.object()
                            .with("base", name)
                            .with("patch", JsonPatch.between(Json.object(), Json.object()));
                });
    }

    /** Snapshots the head's job states, so that its revision can be restored. */
    void storeRevision(int revision, AssetHead head) {
        write(ofRevision(revision), entriesOf(head));
    }

    /** Removes what the head no longer needs. A revision's states are kept for as long as its rows are. */
    void deleteUnused(AssetHead head) {
        Set<String> current =
                head.jobs().values().stream().map(runId -> ofRun(runId).name()).collect(Collectors.toSet());
        asset.metadata("state").list().stream()
                .filter(file -> !current.contains(file.name()))
                .forEach(StoragePath::delete);
        long oldest = head.revision();
        for (long revision : StoredJson.numbers(asset.metadata("coverage"))) {
            if (revision >= head.revision() || (revision >= head.firstKept() && !isPastRetention(revision, head))) {
                oldest = Math.min(oldest, revision);
                break;
            }
            ofRevision(revision).delete();
        }
        deleteUnusedBases(head, oldest);
    }

    private boolean isPastRetention(long revision, AssetHead head) {
        Instant cutoff = asset.require(null).provenance().publishTime().minus(Duration.ofDays(head.retentionDays()));
        return asset.require((int) revision + 1).provenance().publishTime().isBefore(cutoff);
    }

    /** Skips the bases of revisions between the oldest and the active one, which were checked while each was active. */
    private void deleteUnusedBases(AssetHead head, long oldest) {
        List<StoragePath> candidates = bases().list().stream()
                .filter(file -> {
                    long first = NumberUtils.toLong(StringUtils.substringBefore(file.name(), "_"));
                    return first <= oldest || first >= head.revision();
                })
                .toList();
        if (!candidates.isEmpty()) {
            Set<String> needed = Stream.concat(
                            entriesOf(head).values().stream(),
                            Stream.of(oldest, (long) head.revision())
                                    .flatMap(revision -> entries(ofRevision(revision)).stream())
                                    .flatMap(all -> all.members().values().stream()))
                    .map(entry -> entry.get("base").text())
                    .collect(Collectors.toSet());
            candidates.stream().filter(file -> !needed.contains(file.name())).forEach(StoragePath::delete);
        }
    }
}
