package dev.saltworks.table.kernel;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.store.StoragePath;
import dev.saltworks.table.DeltaLog;
import io.delta.kernel.Operation;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.exceptions.TableAlreadyExistsException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One version of a table's log, and the commit that follows it. Removing files, listing statistics and adding columns need
 * classes that are internal to Kernel, which is why its version is pinned.
 */
final class KernelLog {
    /** The table features that ask nothing of a writer, as long as no property or column uses them. */
    private static final Set<String> PLAIN_FEATURES = Set.of("appendOnly", "invariants", "timestampNtz");

    private static final int FEATURES_WRITER = 7;
    private static final String ENGINE = "Saltworks";

    private final StoragePath folder;
    private final FileIO fileIO;
    private @Nullable SnapshotImpl snapshot;
    private @Nullable Map<DataFile, AddFile> files;

    /**
     * What one commit does.
     *
     * @param info members of its commit info
     * @param properties table properties to set
     * @param transaction the version to record under our application's id, if any
     */
    record Commit(
            Json info,
            Json schema,
            Map<String, String> properties,
            List<DataFile> added,
            List<DataFile> removed,
            Optional<Long> transaction) {}

    private KernelLog(StoragePath folder, FileIO fileIO, @Nullable SnapshotImpl snapshot) {
        this.folder = folder;
        this.fileIO = fileIO;
        this.snapshot = snapshot;
    }

    /**
     * Reads a version, or the last one for null. The table need not exist.
     *
     * @throws NeedsSparkException unless it is a plain table
     */
    static KernelLog read(Platform platform, StoragePath folder, @Nullable Long version) {
        String scheme = folder.uri().substring(0, folder.uri().indexOf(':'));
        if (Stream.of("class", scheme + ".impl")
                .anyMatch(key -> platform.setting("spark.delta.logStore." + key).isPresent())) {
            throw new NeedsSparkException("a Delta log store is set");
        }
        FileIO fileIO =
                folder.uri().startsWith(LocalFileIO.SCHEME) ? new LocalFileIO() : new HadoopFileIO(platform.hadoop());
        KernelEngine engine = new KernelEngine(fileIO, Json.NULL, 0);
        io.delta.kernel.Table table = kernelTable(engine, folder);
        try {
            SnapshotImpl snapshot = (SnapshotImpl)
                    (version == null ? table.getLatestSnapshot(engine) : table.getSnapshotAsOfVersion(engine, version));
            requirePlain(snapshot.getProtocol(), snapshot.getMetadata());
            return new KernelLog(folder, fileIO, snapshot);
        } catch (TableNotFoundException e) {
            return new KernelLog(folder, fileIO, null);
        } catch (KernelException e) {
            throw new NeedsSparkException("Delta Kernel cannot read the table (" + e.getMessage() + ")");
        }
    }

    private static io.delta.kernel.Table kernelTable(KernelEngine engine, StoragePath folder) {
        return io.delta.kernel.Table.forPath(engine, folder.uri());
    }

    private static void requirePlain(Protocol protocol, Metadata metadata) {
        Set<String> features = new TreeSet<>(protocol.getWriterFeatures());
        features.removeAll(PLAIN_FEATURES);
        if (!features.isEmpty()) {
            throw new NeedsSparkException("the table has the Delta features " + features);
        }
        if (protocol.getMinWriterVersion() > 2 && protocol.getMinWriterVersion() != FEATURES_WRITER) {
            throw new NeedsSparkException("the table may have constraints, a change feed or mapped columns");
        }
        if (metadata.getPartitionColumns().getSize() > 0) {
            throw new NeedsSparkException("the table is partitioned");
        }
        if (TableConfig.APPEND_ONLY_ENABLED.fromMetadata(metadata)
                || metadata.getConfiguration().containsKey("delta.dataSkippingStatsColumns")
                || Pattern.compile("\"(nullable|containsNull)\":\\s*false|\"(delta\\.\\w+|__CHAR_VARCHAR\\w+)\":")
                        .matcher(metadata.getSchemaString())
                        .find()) {
            throw new NeedsSparkException("the table has constraints or settings of its own");
        }
    }

    boolean exists() {
        return snapshot != null;
    }

    /** Whether no commit has followed. */
    boolean isLatest() {
        return !new DeltaLog(folder).has(version() + 1);
    }

    /** -1 if there is no table. */
    long version() {
        return snapshot == null ? -1 : snapshot.getVersion();
    }

    Json schema() {
        return snapshot == null
                ? DeltaSchema.EMPTY
                : Json.parse(snapshot.getMetadata().getSchemaString());
    }

    /** How many of the first columns are to get statistics. */
    int indexedColumns() {
        int count = TableConfig.DATA_SKIPPING_NUM_INDEXED_COLS.fromMetadata(
                snapshot == null ? Map.of() : snapshot.getMetadata().getConfiguration());
        return count < 0 ? Integer.MAX_VALUE : count;
    }

    /** The last version that a commit has recorded under our application's id; -1 if none has. */
    long lastTransaction() {
        return snapshot == null
                ? -1
                : snapshot.getLatestTransactionVersion(new KernelEngine(fileIO, Json.NULL, 0), DeltaLog.APPLICATION)
                        .orElse(-1L);
    }

    /** The newest commit's come first. */
    List<DataFile> files() {
        return List.copyOf(actions().keySet());
    }

    private Map<DataFile, AddFile> actions() {
        if (files == null) {
            Map<DataFile, AddFile> found = new LinkedHashMap<>();
            if (snapshot != null) {
                // A batch's selection is valid only until the next batch is read.
                ((ScanImpl) snapshot.getScanBuilder().build())
                                .getScanFiles(new KernelEngine(fileIO, Json.NULL, 0), true)
                                .map(batch -> batch.getRows().toInMemoryList())
                                .toInMemoryList()
                                .stream()
                                .flatMap(List::stream)
                                .map(row -> new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)))
                                .forEach(add -> found.put(fileOf(add), add));
            }
            files = found;
        }
        return files;
    }

    private DataFile fileOf(AddFile add) {
        URI name = URI.create(add.getPath());
        if (name.isAbsolute() || name.getPath().startsWith("/")) {
            throw new NeedsSparkException("the table has files outside its folder");
        }
        return new DataFile(
                folder, name.getPath(), add.getSize(), add.getStatsJson().orElse("{}"));
    }

    /**
     * Commits the next version, or creates the table, and then writes a checkpoint if one is due. It is never retried on a
     * later version, which could commit two rewrites of one file.
     *
     * @throws NeedsSparkException if another writer has taken the version
     */
    void commit(Commit commit) {
        long now = System.currentTimeMillis();
        long tombstonesAfter = snapshot == null
                ? 0
                : now
                        - TableConfig.TOMBSTONE_RETENTION.fromMetadata(
                                snapshot.getMetadata().withMergedConfiguration(commit.properties()));
        KernelEngine engine = new KernelEngine(fileIO, commit.info(), tombstonesAfter);
        StructType schema =
                DataTypeJsonSerDe.deserializeStructType(commit.schema().toString());
        Stream<Row> removes = commit.removed().stream()
                .map(file -> SingleAction.createRemoveFileSingleAction(
                        requireNonNull(actions().get(file)).toRemoveFileRow(true, Optional.of(now))));
        Stream<Row> adds =
                commit.added().stream().map(file -> SingleAction.createAddFileSingleAction(add(file, schema, now)));
        TransactionCommitResult result;
        try {
            result = (snapshot == null ? creation(engine, schema, commit) : change(snapshot, schema, commit))
                    .commit(
                            engine,
                            CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(
                                    Stream.concat(removes, adds).iterator())));
        } catch (ConcurrentWriteException | TableAlreadyExistsException e) {
            throw new NeedsSparkException("another tool changed the table meanwhile");
        }
        result.getPostCommitHooks().stream()
                .filter(hook -> hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT)
                .forEach(hook -> checkpoint(hook, engine));
    }

    /** Commits a change of properties, and moves on to that version, which has the same files. */
    void setProperties(Map<String, String> properties) {
        Json info = Json.object().with("operation", "SET TBLPROPERTIES").with("userMetadata", DeltaLog.PREPARATION);
        commit(new Commit(info, schema(), properties, List.of(), List.of(), Optional.empty()));
        KernelEngine engine = new KernelEngine(fileIO, Json.NULL, 0);
        snapshot = (SnapshotImpl) kernelTable(engine, folder).getSnapshotAsOfVersion(engine, version() + 1);
    }

    /** The commit stands whatever becomes of this, and a later one tries again. */
    private void checkpoint(PostCommitHook hook, KernelEngine engine) {
        try {
            hook.threadSafeInvoke(engine);
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(KernelLog.class).warn("No checkpoint was written for {}", folder, e);
        }
    }

    private static Row add(DataFile file, StructType schema, long now) {
        DataFileStatistics statistics = new DataFileStatistics(file.rows(), Map.of(), Map.of(), Map.of()) {
            @Override
            public String serializeAsJson(StructType ignored) {
                return file.statistics();
            }
        };
        return AddFile.createAddFileRow(
                schema,
                file.name(),
                VectorUtils.stringStringMapValue(Map.of()),
                file.bytes(),
                now,
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.of(statistics));
    }

    private io.delta.kernel.Transaction creation(KernelEngine engine, StructType schema, Commit commit) {
        return kernelTable(engine, folder)
                .createTransactionBuilder(engine, ENGINE, Operation.CREATE_TABLE)
                .withSchema(engine, schema)
                .withTableProperties(engine, commit.properties())
                .withTransactionId(
                        engine, DeltaLog.APPLICATION, commit.transaction().orElseThrow())
                .withMaxRetries(0)
                .build(engine);
    }

    private io.delta.kernel.Transaction change(SnapshotImpl read, StructType schema, Commit commit) {
        boolean redefines = !commit.properties().isEmpty() || !commit.schema().equals(schema());
        Metadata metadata = redefines
                ? read.getMetadata()
                        .withMergedConfiguration(commit.properties())
                        .withNewSchema(schema)
                : read.getMetadata();
        // A first timestamp without a zone needs a table feature.
        Optional<Protocol> upgraded = redefines
                ? TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, Set.of(), read.getProtocol())
                        .map(found -> found._1)
                : Optional.empty();
        return new TransactionImpl(
                false,
                read.getDataPath(),
                read.getLogPath(),
                read,
                ENGINE,
                Operation.WRITE,
                upgraded.orElse(read.getProtocol()),
                metadata,
                commit.transaction()
                        .map(version -> new SetTransaction(
                                DeltaLog.APPLICATION, version, Optional.of(System.currentTimeMillis()))),
                Optional.empty(),
                redefines,
                upgraded.isPresent(),
                0,
                0,
                System::currentTimeMillis);
    }

    /** Starts the JSON mappers that a commit needs. */
    static void loadLibraries() {
        DataTypeJsonSerDe.deserializeStructType(DeltaSchema.EMPTY.toString()).toJson();
        JsonUtils.rowToJson(new Protocol(1, 2).toRow());
    }
}
