package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.store.Lock;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of an asset. Rows, revision and jobs' states change together or not at all.
 *
 * <p>A commit stores the states and an intent, commits to Delta under the run's id, and then writes the revision and the next head. Until the head is there, readers see what was before. Whoever takes the lock next looks for the intent's id in Delta's log, and finishes the commit if it is there or forgets it if not. Every step can be repeated.
 */
public final class AssetWriter implements AutoCloseable {
    private final Platform platform;
    private final Asset asset;
    private final Lock lock;
    private final DeltaLog log;
    private final AssetMetadataWriter metadata;
    private @Nullable DeltaTable table;

    /** What a commit did to the rows. */
    public record Counts(long inserted, long updated, long deleted) {
        public static final Counts NONE = new Counts(0, 0, 0);
    }

    private AssetWriter(Platform platform, Asset asset, Lock lock) {
        this.platform = platform;
        this.asset = asset;
        this.lock = lock;
        this.log = new DeltaLog(asset.table());
        this.metadata = new AssetMetadataWriter(asset, lock, platform::stopping);
    }

    /** Waits for the asset's lock, and settles whatever the last writer or another tool left. */
    public static AssetWriter open(Platform platform, Asset asset) {
        return settled(
                platform,
                asset,
                asset.own("lock")
                        .awaitLock(
                                platform::stopping,
                                () -> platform.progress()
                                        .event("Another run is writing " + asset.path() + "; waiting for it"))
                        .orElseThrow(() -> new FailedException("Another run is still writing " + asset.path()
                                + ". Nothing was changed; run the job again when that has ended.")));
    }

    /** For readers: publishes what Delta has and the revisions lack, unless a writer is at work or the lake is read-only. */
    public static void catchUp(Platform platform, Asset asset) {
        try {
            if (!new DeltaLog(asset.table()).after(asset.head().deltaVersion()).isEmpty()) {
                asset.own("lock")
                        .tryLock()
                        .ifPresent(lock -> settled(platform, asset, lock).close());
            }
        } catch (UncheckedIOException e) {
            platform.progress().event(asset.table() + " has commits that no revision holds yet (" + e.getCause() + ")");
        }
    }

    private static AssetWriter settled(Platform platform, Asset asset, Lock lock) {
        boolean opened = false;
        try {
            AssetWriter writer = new AssetWriter(platform, asset, lock);
            writer.settleIntent();
            writer.adopt();
            opened = true;
            return writer;
        } finally {
            if (!opened) {
                lock.close();
            }
        }
    }

    public Asset asset() {
        return asset;
    }

    /** What went wrong beside its commits, without failing them. */
    public List<String> warnings() {
        return metadata.warnings();
    }

    AssetMetadataWriter metadata() {
        return metadata;
    }

    private AssetHead head() {
        return metadata.head();
    }

    /** The table, which starts Spark. */
    public DeltaTable table() {
        if (table == null) {
            table = new DeltaTable(platform.spark(), asset.table());
        }
        return table;
    }

    /** Fails if the lock has passed to another run. */
    public void confirm() {
        lock.confirm();
    }

    public boolean hasTable() {
        return head().deltaVersion() >= 0;
    }

    /** How many rows the table has. */
    public long rows() {
        return head().rows();
    }

    /** The revision whose rows the table starts from, until it has one of its own. */
    public List<AssetPath> inherited() {
        return head().revision() < 0 ? head().upstream() : List.of();
    }

    /** The {@code dilExtractedDate} for a run that starts now: above the last one, whatever the clock says. */
    public long extractedDate(Instant now) {
        return Math.max(now.toEpochMilli(), head().extracted() + 1);
    }

    /** The highest {@code dilExtractedDate} that has been published. */
    public long lastExtractedDate() {
        return head().extracted();
    }

    /** By job, the run that last committed its state. */
    public Map<String, String> lastRuns() {
        return head().jobs();
    }

    /** Commits a job's state, and no rows. */
    public void commitState(String job, String runId, Json state) {
        metadata.storeStates(runId, Map.of(job, state));
        metadata.advance(head().withStates(List.of(job), runId, false));
    }

    /** Notes that the rows, although they have not changed, are up to date with these later revisions of their upstream. */
    public void upToDateWith(List<AssetPath> revisions) {
        List<AssetPath> moved = head().upstream().stream()
                .map(old -> revisions.stream()
                        .filter(later -> later.withoutRevision().equals(old.withoutRevision()))
                        .findFirst()
                        .orElse(old))
                .toList();
        if (!moved.equals(head().upstream())) {
            metadata.advance(head().withUpstream(moved));
        }
    }

    /** Commits rows, with the states of jobs by their names. */
    public Counts commit(Change change, CommitIntent publication, Map<String, Json> states) {
        String runId = publication.provenance().runId();
        if (hasTable() && head().retentionDays() != publication.retentionDays()) {
            table().retain(publication.retentionDays());
        }
        step("storing the state");
        metadata.storeStates(runId, states);
        step("storing the intent");
        StoredJson.write(
                intent(),
                publication
                        .toJson()
                        .with("head", head().number())
                        .with("jobs", states.keySet())
                        .with("replaces", change instanceof Change.Replace)
                        .with("schema", Json.parse(change.rows().schema().json())));
        step("writing to Delta");
        lock.confirm();
        Runnable write = hasTable()
                ? () -> table().apply(change)
                : () -> table().create(change.rows(), publication.retentionDays());
        try {
            table().transact(runId, head().deltaVersion(), write);
        } catch (Exception e) {
            // Delta can fail after its commit, as in a checkpoint. The intent stays for the next writer to look again.
            if (ownCommit(runId).isEmpty()) {
                throw e;
            }
        }
        return settleIntent()
                .orElseThrow(() -> new FailedException("Delta passed over this run's commit to " + asset.table()
                        + ", as another run's came first. Nothing was published; run the job again."));
    }

    private StoragePath intent() {
        return asset.own("intent.json");
    }

    private void step(String doing) {
        platform.progress().status("Committing: " + doing);
    }

    private Optional<DeltaLog.Commit> ownCommit(String runId) {
        return log.after(head().deltaVersion()).stream()
                .filter(commit -> commit.userMetadata().equals(DeltaLog.OURS + runId))
                .findFirst();
    }

    private Optional<Counts> settleIntent() {
        Optional<Counts> counts = StoredJson.read(intent())
                .filter(intent -> intent.get("head").number(-2) == head().number())
                .flatMap(intent -> ownCommit(intent.get("runId").text()).map(commit -> finish(intent, commit)));
        intent().delete();
        return counts;
    }

    private Counts finish(Json intent, DeltaLog.Commit commit) {
        CommitIntent publication = CommitIntent.fromJson(intent);
        Provenance provenance = publication.provenance();
        Counts counts = commit.operation().equals("MERGE")
                ? new Counts(
                        commit.metric("numTargetRowsInserted"),
                        commit.metric("numTargetRowsUpdated"),
                        commit.metric("numTargetRowsDeleted"))
                : new Counts(
                        commit.metric("numOutputRows"),
                        0,
                        Boolean.TRUE.equals(intent.get("replaces").value()) ? rows() : 0);
        boolean shared = log.after(head().deltaVersion()).stream()
                .anyMatch(other -> other.version() < commit.version() && other.isForeignChange());
        // A session of the user's may have switched Delta's metrics off.
        long rows = shared || commit.metrics().isNull()
                ? version(commit.version()).count()
                : rows() + counts.inserted() - counts.deleted();
        AssetHead next = head().at(commit.version(), rows)
                .withStates(
                        intent.get("jobs").items().stream().map(Json::text).toList(),
                        provenance.runId(),
                        publication.alone())
                .withTable(publication.extracted(), publication.retentionDays());
        if (publication.revises() == CommitIntent.Revises.NEVER) {
            next = next.withUpstream(provenance.origin().upstream());
        } else if (publication.revises() == CommitIntent.Revises.ALWAYS
                || next.revision() < 0
                || shared
                || !counts.equals(Counts.NONE)) {
            step("storing the revision");
            next = metadata.publish(next, rows, intent.get("schema"), provenance, List.of());
        }
        step("moving the head");
        metadata.advance(next);
        step("cleaning up");
        return counts;
    }

    private Dataset<Row> version(long version) {
        return table().session()
                .read()
                .format("delta")
                .option("versionAsOf", version)
                .load(asset.table().uri());
    }

    /** Another tool's commits become one revision. Those that leave the rows as they were only move the head. */
    void adopt() {
        List<DeltaLog.Commit> commits = log.after(head().deltaVersion());
        if (commits.isEmpty()) {
            return;
        }
        DeltaLog.Commit last = commits.get(commits.size() - 1);
        boolean cleanedAway = commits.get(0).version() > head().deltaVersion() + 1;
        AssetHead next = head().at(last.version(), rows());
        if (!hasTable() || cleanedAway || commits.stream().anyMatch(DeltaLog.Commit::isForeignChange)) {
            Dataset<Row> rows = version(last.version());
            long count = rows.count();
            Json operations = Json.object()
                    .with(
                            "operations",
                            commits.stream()
                                    .map(DeltaLog.Commit::operation)
                                    .distinct()
                                    .toList());
            Provenance provenance = new Provenance(
                    "",
                    last.time(),
                    asset.dataTime().orElse(last.time()),
                    new Origin(Origin.EXTERNAL, "", operations, List.of()));
            next = metadata.publish(
                            next.at(last.version(), count),
                            count,
                            Json.parse(rows.schema().json()),
                            provenance,
                            List.of())
                    .withUpstream(head().upstream());
            platform.progress().event("Another tool has changed the table; that is now revision " + next.revision());
        }
        metadata.advance(next);
    }

    @Override
    public void close() {
        lock.close();
    }
}
