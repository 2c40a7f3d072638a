package dev.saltworks.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One asset, for reading. That needs no lock, and sees each commit whole or not at all. */
public final class Asset {
    /** A file can vanish between a listing and its reading only when a commit lands just then. */
    private static final int ATTEMPTS = 5;

    private final Lake lake;
    private final AssetPath path;
    private final StoragePath table;

    /**
     * How an asset stands.
     *
     * @param commit rises with every change of it
     * @param firstKept the revisions below it have expired
     * @param upstream the revisions that the active one is up to date with
     */
    public record Status(long commit, int active, int firstKept, List<AssetPath> upstream) {}

    Asset(Lake lake, AssetPath path, StoragePath table) {
        this.lake = lake;
        this.path = path;
        this.table = table;
    }

    public AssetPath path() {
        return path;
    }

    /** The Delta table's folder. */
    public StoragePath table() {
        return table;
    }

    Lake lake() {
        return lake;
    }

    public DatasetFolder dataset() {
        return lake.dataset(DatasetPath.of(path));
    }

    /** VACUUM leaves a folder alone whose name starts with an underscore. */
    StoragePath own(String name) {
        return table.child("_saltworks").child(name);
    }

    public StoragePath staging() {
        return own("staging");
    }

    /** Where an egress keeps the batches that are not acknowledged yet. */
    public StoragePath outbox(String job) {
        return own("outbox").child(UUID.nameUUIDFromBytes(job.getBytes(UTF_8)).toString());
    }

    /** Where a run sets aside its rows without a key. */
    public StoragePath rejected(String runId) {
        return own("rejected").child(runId);
    }

    AssetHead head() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long number = StoredJson.lastNumber(own("heads"));
            Optional<AssetHead> head = number < 0
                    ? Optional.of(AssetHead.NONE)
                    : StoredJson.read(StoredJson.numbered(own("heads"), number))
                            .map(json -> AssetHead.fromJson(number, json));
            if (head.isPresent()) {
                return head.get();
            }
        }
        throw StoredJson.damaged(own("heads"), "its last file cannot be read");
    }

    /** Nothing before the first revision. */
    public Optional<Status> status() {
        return Optional.of(head())
                .filter(head -> head.revision() >= 0)
                .map(head -> new Status(head.number(), head.revision(), head.firstKept(), head.upstream()));
    }

    /** The same path in the last minor version, whose rows and coverage an ingest starts from if this one has none. */
    public Optional<Asset> predecessor() {
        return head().number() >= 0
                ? Optional.empty()
                : dataset().earlier().stream()
                        .map(dataset -> lake.asset(dataset.path().asset(path.path())))
                        .filter(other -> other.active().isPresent())
                        .findFirst()
                        .filter(other -> !other.require(null).isRegistered());
    }

    /** What a job last committed as its state. */
    public Optional<Json> state(String job) {
        StateFiles files = new StateFiles(this);
        for (int attempt = 1; ; attempt++) {
            String runId = head().jobs().get(job);
            Optional<Json> state = runId == null ? Optional.empty() : files.read(job, runId);
            if (runId == null || state.isPresent()) {
                return state;
            }
            if (attempt == ATTEMPTS) {
                throw files.missing(runId);
            }
        }
    }

    /** The jobs' states as of a revision; nothing once it is past its retention. */
    public Optional<Map<String, Json>> statesAt(Revision revision) {
        return new StateFiles(this).readRevision(revision.number());
    }

    private static Json required(StoragePath file) {
        return StoredJson.read(file).orElseThrow(() -> StoredJson.damaged(file, "it is missing"));
    }

    public Optional<Revision> active() {
        return revision(null);
    }

    /** The active revision's, which a recompute keeps. */
    public Optional<Instant> dataTime() {
        return active().map(active -> active.provenance().dataTime());
    }

    /**
     * A revision by its number, or the active one for null. It is at the table's last version that has the same rows, since the files of an earlier one may have been compacted and vacuumed.
     */
    public Optional<Revision> revision(@Nullable Integer number) {
        AssetHead head = head();
        int wanted = number == null ? head.revision() : number;
        if (wanted < 0 || wanted > head.revision()) {
            return Optional.empty();
        }
        long version = wanted == head.revision()
                ? head.deltaVersion()
                : required(StoredJson.numbered(own("revisions"), wanted + 1))
                        .get("previousVersion")
                        .number(-1);
        return Optional.of(
                Revision.fromJson(required(StoredJson.numbered(own("revisions"), wanted)), path.at(wanted), version));
    }

    /** As {@link #revision}, but one that is not there is a failure that says what is. */
    public Revision require(@Nullable Integer number) {
        return revision(number)
                .orElseThrow(() -> new FailedException(active().map(last -> path + " has no revision " + number
                                + ". Its revisions go from 0 to " + last.number() + ".")
                        .orElse("There is no asset " + path + " in " + lake.root()
                                + ". Check the path and --lake, or run its job first.")));
    }

    /** Where a revision's rows lie, in the order in which they are tried. */
    public List<Location> locations(Revision revision) {
        StoragePath added = copiesOf(revision.number());
        return Stream.concat(
                        revision.isRegistered()
                                ? revision.registered().stream()
                                : Stream.of(Location.ofTable(table.uri(), revision.version())),
                        StoredJson.numbers(added).stream()
                                .map(number -> Location.fromJson(required(StoredJson.numbered(added, number)))))
                .toList();
    }

    /** How many copies have been added to its revisions. */
    public int copies() {
        return own("copies").list().stream()
                .mapToInt(folder -> StoredJson.numbers(folder).size())
                .sum();
    }

    /** All that is stored of a revision, as it is shown. */
    public Json describe(Revision revision) {
        Origin origin = revision.provenance().origin();
        Json shown = Json.object()
                .with("path", path)
                .with("revision", revision.number())
                .with("rowCount", revision.rowCount())
                .with(
                        "locations",
                        locations(revision).stream().map(Location::toJson).toList())
                .withAll(revision.provenance().toJson())
                .with("schema", revision.schema());
        return origin.producerType().equals(Origin.SQL)
                ? shown.with("steps", origin.arguments().get("steps"))
                : shown;
    }

    StoragePath copiesOf(int revision) {
        return own("copies").child(String.valueOf(revision));
    }

    StoragePath downstreamOf(int revision) {
        return own("downstream").child(String.valueOf(revision));
    }

    /** The revisions that were made from one of this asset's. A link counts only once the commit that wrote it does. */
    public List<AssetPath> downstream(Revision revision) {
        return downstreamOf(revision.number()).list().stream()
                .filter(file -> !file.name().startsWith("."))
                .flatMap(file -> StoredJson.read(file).stream())
                .map(link -> AssetPath.parse(link.get("path").text()))
                .filter(other -> lake.asset(other)
                        .revision(other.revision())
                        .filter(made -> made.upstream().contains(revision.path()))
                        .isPresent())
                .sorted(Comparator.comparing(AssetPath::toString))
                .toList();
    }

    /** Keeps the record of a run, failed or not. */
    public void recordRun(String runId, Json record) {
        StoredJson.write(own("runs").child(runId + ".json"), record);
    }

    /** The names of the jobs that have a state here. */
    public Set<String> jobs() {
        return head().jobs().keySet();
    }

    /** Of the runs that have a record, the latest first. */
    public List<String> runIds() {
        return own("runs").list().stream()
                .map(StoragePath::name)
                .filter(name -> name.matches("\\w.*\\.json"))
                .map(name -> name.replaceFirst("\\.json$", ""))
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    /** The run that last committed a job's state. */
    public Optional<String> lastRun(String job) {
        return Optional.ofNullable(head().jobs().get(job));
    }

    /** A run's record, which it leaves unless it is killed. */
    public Optional<Json> findRun(String runId) {
        return Optional.of(runId)
                .filter(id -> id.matches("[\\w-]+"))
                .flatMap(id -> StoredJson.read(own("runs").child(id + ".json")));
    }

    public Json run(String runId) {
        return findRun(runId)
                .orElseThrow(() -> new FailedException(
                        "There is no run " + runId + " of " + path + ". Its job's page lists the runs."));
    }
}
