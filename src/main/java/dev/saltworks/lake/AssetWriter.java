package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.store.Lock;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import dev.saltworks.table.DeltaLog;
import dev.saltworks.table.Table;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The one writer of an asset. Rows, revision and jobs' states change together or not at all.
 *
 * <p>A commit stores the states and an intent, commits to Delta under the run's id, and then writes the revision and the next head. Until the head is there, readers see what was before. Whoever takes the lock next looks for the intent's id in Delta's log, and finishes the commit if it is there or forgets it if not. Every step can be repeated.
 */
public final class AssetWriter implements AutoCloseable {
    private final Platform platform;
    private final Asset asset;
    private final Table table;
    private final Lock lock;
    private final DeltaLog log;
    private final AssetMetadataWriter metadata;

    /** What a commit did to the rows. */
    public record Counts(long inserted, long updated, long deleted) {
        public static final Counts NONE = new Counts(0, 0, 0);
    }

    private AssetWriter(Platform platform, Asset asset, Table table, Lock lock) {
        this.platform = platform;
        this.asset = asset;
        this.table = table;
        this.lock = lock;
        this.log = new DeltaLog(asset.table());
        this.metadata = new AssetMetadataWriter(asset, lock, platform::stopping);
    }

    /** Waits for the asset's lock, and settles whatever the last writer or another tool left. */
    public static AssetWriter open(Platform platform, Asset asset, Table table) {
        return settled(
                platform,
                asset,
                table,
                asset.own("lock")
                        .awaitLock(
                                platform::stopping,
                                () -> platform.progress()
                                        .event("Another run is writing " + asset.path() + "; waiting for it"))
                        .orElseThrow(() -> new FailedException("Another run is still writing " + asset.path()
                                + ". Nothing was changed; run the job again when that has ended.")));
    }

    /** For readers: publishes what Delta has and the revisions lack, unless a writer is at work or the lake is read-only. */
    public static void catchUp(Platform platform, Asset asset, Table table) {
        try {
            if (!new DeltaLog(asset.table()).after(asset.head().deltaVersion()).isEmpty()) {
                asset.own("lock")
                        .tryLock()
                        .ifPresent(lock -> settled(platform, asset, table, lock).close());
            }
        } catch (UncheckedIOException e) {
            platform.progress().event(asset.table() + " has commits that no revision holds yet (" + e.getCause() + ")");
        }
    }

    private static AssetWriter settled(Platform platform, Asset asset, Table table, Lock lock) {
        boolean opened = false;
        try {
            AssetWriter writer = new AssetWriter(platform, asset, table, lock);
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

    private AssetHead head() {
        return metadata.head();
    }

    public Table table() {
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

    /** The table's last version; -1 if there is no table. */
    public long deltaVersion() {
        return head().deltaVersion();
    }

    public int retentionDays() {
        return head().retentionDays();
    }

    /** Every job's state. */
    public Map<String, Json> states() {
        Map<String, Json> states = new TreeMap<>();
        lastRuns().keySet().forEach(job -> states.put(job, asset.state(job).orElseThrow()));
        return states;
    }

    /** Publishes rows that lie elsewhere as the next revision, and voids the jobs' states. */
    public void register(long rows, Json schema, Provenance provenance, List<Location> locations) {
        metadata.advance(metadata.publish(
                head().withStates(List.of(), provenance.runId(), true), rows, schema, provenance, locations));
    }

    /** Adds locations that hold a copy of a revision's rows. */
    public void addCopies(Revision revision, List<Location> copies) {
        StoragePath folder = asset.copiesOf(revision.number());
        copies.stream()
                .filter(copy -> !asset.locations(revision).contains(copy))
                .forEach(copy -> StoredJson.write(
                        StoredJson.numbered(folder, StoredJson.numbers(folder).size()), copy.toJson()));
        metadata.advance(head());
    }

    /** Makes the revisions below this one unreadable. Their files stay. */
    public void expireBelow(int first) {
        metadata.advance(head().withRevisions(first, head().revision()));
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
    public Counts commit(Table.Change change, CommitIntent intent, Map<String, Json> states) {
        String runId = intent.provenance().runId();
        if (hasTable() && head().retentionDays() != intent.retentionDays()) {
            table.retain(intent.retentionDays());
        }
        Json schema = change.prepare();
        step("storing the state");
        metadata.storeStates(runId, states);
        step("storing the intent");
        StoredJson.write(
                intentFile(),
                intent.toJson()
                        .with("head", head().number())
                        .with("jobs", states.keySet())
                        .with("replaces", change.replacesAllRows())
                        .with("schema", schema));
        step("writing to Delta");
        lock.confirm();
        try {
            change.commit(new Table.Transaction(runId, head().deltaVersion(), intent.retentionDays()));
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

    private StoragePath intentFile() {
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
        Optional<Counts> counts = StoredJson.read(intentFile())
                .filter(intent -> intent.get("head").number(-2) == head().number())
                .flatMap(intent -> ownCommit(intent.get("runId").text()).map(commit -> finish(intent, commit)));
        intentFile().delete();
        return counts;
    }

    private Counts finish(Json stored, DeltaLog.Commit commit) {
        CommitIntent intent = CommitIntent.fromJson(stored);
        Provenance provenance = intent.provenance();
        Counts counts = commit.operation().equals("MERGE")
                ? new Counts(
                        commit.metric("numTargetRowsInserted"),
                        commit.metric("numTargetRowsUpdated"),
                        commit.metric("numTargetRowsDeleted"))
                : new Counts(
                        commit.metric("numOutputRows"),
                        0,
                        Boolean.TRUE.equals(stored.get("replaces").value()) ? rows() : 0);
        boolean shared = log.after(head().deltaVersion()).stream()
                .anyMatch(other -> other.version() < commit.version() && other.isForeignChange());
        // A session of the user's may have switched Delta's metrics off.
        long rows = shared || commit.metrics().isNull()
                ? table.rowCount(commit.version())
                : rows() + counts.inserted() - counts.deleted();
        AssetHead next = head().at(commit.version(), rows)
                .withStates(
                        stored.get("jobs").items().stream().map(Json::text).toList(),
                        provenance.runId(),
                        intent.alone())
                .withTable(intent.extracted(), intent.retentionDays());
        if (intent.revises() == CommitIntent.Revises.NEVER) {
            next = next.withUpstream(provenance.origin().upstream());
        } else if (intent.revises() == CommitIntent.Revises.ALWAYS
                || next.revision() < 0
                || shared
                || !counts.equals(Counts.NONE)) {
            step("storing the revision");
            next = metadata.publish(next, rows, stored.get("schema"), provenance, List.of());
        }
        step("moving the head");
        metadata.advance(next);
        step("cleaning up");
        return counts;
    }

    /** Another tool's commits become one revision. Those that leave the rows as they were only move the head. */
    public void adopt() {
        List<DeltaLog.Commit> commits = log.after(head().deltaVersion());
        if (commits.isEmpty()) {
            return;
        }
        DeltaLog.Commit last = commits.get(commits.size() - 1);
        boolean cleanedAway = commits.get(0).version() > head().deltaVersion() + 1;
        AssetHead next = head().at(last.version(), rows());
        if (!hasTable() || cleanedAway || commits.stream().anyMatch(DeltaLog.Commit::isForeignChange)) {
            long count = table.rowCount(last.version());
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
            next = metadata.publish(next.at(last.version(), count), count, table.schema(), provenance, List.of())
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
