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
 * Stores jobs' states: the present ones, and those of each revision. A small state is stored whole. A large one is
 * stored once as a base, and from then on as a {@link JsonPatch} of that, until the patch has grown too large.
 */
record StateFiles(Asset asset) {
    /** Of a file that refers to a base. */
    private static final int FORMAT = 2;

    private static final int SMALL = 16 << 10;

    /** A patch may have this fraction of the state's size. */
    private static final int MAX_PATCH = 32;

    private StoragePath ofRun(String runId) {
        return asset.own("state").child(runId + ".json");
    }

    private StoragePath ofRevision(long revision) {
        return StoredJson.numbered(asset.own("coverage"), revision);
    }

    /** Each is named for the first revision that can refer to it. */
    private StoragePath bases() {
        return asset.own("state-bases");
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

    /** Nothing if a later commit has just removed it. */
    Optional<Json> read(String job, String runId) {
        return entries(ofRun(runId)).flatMap(all -> resolve(all.get(job)));
    }

    FailedException missing(String runId) {
        return StoredJson.damaged(ofRun(runId), "it is missing, or its base in " + bases() + " is");
    }

    /** Nothing once the revision is past its retention. */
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

    /** They count once a head names the run. */
    void store(String runId, Map<String, Json> states, AssetHead head) {
        Map<String, Json> entries = new TreeMap<>(states);
        entries.replaceAll((job, state) -> entryFor(job, state, head));
        if (!entries.isEmpty()) {
            write(ofRun(runId), entries);
        }
    }

    private Json entryFor(String job, Json state, AssetHead head) {
        int size = state.toString().length();
        if (size < SMALL) {
            return state;
        }
        return Optional.ofNullable(head.jobs().get(job))
                .flatMap(runId -> entries(ofRun(runId)))
                .map(all -> all.get(job))
                .filter(last -> last.has("base"))
                .flatMap(last -> base(last).map(base -> last.with("patch", JsonPatch.between(base, state))))
                .filter(entry -> entry.toString().length() < size / MAX_PATCH)
                .orElseGet(() -> {
                    String name = (head.revision() + 1) + "_" + UUID.randomUUID() + ".json";
                    StoredJson.write(bases().child(name), Json.object().with("state", state));
                    return Json.object()
                            .with("base", name)
                            .with("patch", JsonPatch.between(Json.object(), Json.object()));
                });
    }

    /** Keeps the states that a head names, for restoring its revision. */
    void storeRevision(int revision, AssetHead head) {
        write(ofRevision(revision), entriesOf(head));
    }

    /** Removes what the head no longer needs. A revision's states are kept for as long as its rows are. */
    void sweep(AssetHead head) {
        Set<String> current =
                head.jobs().values().stream().map(runId -> ofRun(runId).name()).collect(Collectors.toSet());
        asset.own("state").list().stream()
                .filter(file -> !current.contains(file.name()))
                .forEach(StoragePath::delete);
        long oldest = head.revision();
        for (long revision : StoredJson.numbers(asset.own("coverage"))) {
            if (revision >= head.revision() || (revision >= head.firstKept() && !isPastRetention(revision, head))) {
                oldest = Math.min(oldest, revision);
                break;
            }
            ofRevision(revision).delete();
        }
        sweepBases(head, oldest);
    }

    private boolean isPastRetention(long revision, AssetHead head) {
        Instant edge = asset.require(null).provenance().publishTime().minus(Duration.ofDays(head.retentionDays()));
        return asset.require((int) revision + 1).provenance().publishTime().isBefore(edge);
    }

    /** The bases of the revisions between the oldest and the active one were swept while each was the active one. */
    private void sweepBases(AssetHead head, long oldest) {
        List<StoragePath> doubtful = bases().list().stream()
                .filter(file -> {
                    long first = NumberUtils.toLong(StringUtils.substringBefore(file.name(), "_"));
                    return first <= oldest || first >= head.revision();
                })
                .toList();
        if (!doubtful.isEmpty()) {
            Set<String> needed = Stream.concat(
                            entriesOf(head).values().stream(),
                            Stream.of(oldest, (long) head.revision())
                                    .flatMap(revision -> entries(ofRevision(revision)).stream())
                                    .flatMap(all -> all.members().values().stream()))
                    .map(entry -> entry.get("base").text())
                    .collect(Collectors.toSet());
            doubtful.stream().filter(file -> !needed.contains(file.name())).forEach(StoragePath::delete);
        }
    }
}
