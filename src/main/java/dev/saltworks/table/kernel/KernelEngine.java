package dev.saltworks.table.kernel;

import dev.saltworks.api.Json;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.DefaultJsonHandler;
import io.delta.kernel.defaults.engine.DefaultParquetHandler;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.engine.MetricsReporter;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Kernel's I/O, with the two things that it cannot be asked for: our own commit info, and checkpoints that keep their tombstones. */
final class KernelEngine extends DefaultEngine {
    private final FileIO files;
    private final Json commitInfo;
    private final long tombstonesAfter;

    /**
     * For reading, or for one commit.
     *
     * @param commitInfo members that are added to Kernel's, or replace them
     * @param tombstonesAfter epoch milliseconds. A checkpoint remembers the files that were removed since
     */
    KernelEngine(FileIO files, Json commitInfo, long tombstonesAfter) {
        super(files);
        this.files = files;
        this.commitInfo = commitInfo;
        this.tombstonesAfter = tombstonesAfter;
    }

    @Override
    public List<MetricsReporter> getMetricsReporters() {
        return List.of();
    }

    @Override
    public JsonHandler getJsonHandler() {
        return new DefaultJsonHandler(files) {
            @Override
            public void writeJsonFileAtomically(String path, CloseableIterator<Row> actions, boolean overwrite)
                    throws IOException {
                files.newOutputFile(path)
                        .writeAtomically(actions.map(action -> withCommitInfo(JsonUtils.rowToJson(action))), overwrite);
            }
        };
    }

    private String withCommitInfo(String action) {
        return action.startsWith("{\"commitInfo\"")
                ? Json.object()
                        .with("commitInfo", Json.parse(action).get("commitInfo").withAll(commitInfo))
                        .toString()
                : action;
    }

    @Override
    public ParquetHandler getParquetHandler() {
        return new DefaultParquetHandler(files) {
            /** The actions are read to their end first, as Kernel would publish the half that came before a failure. */
            @Override
            public void writeParquetFileAtomically(String path, CloseableIterator<FilteredColumnarBatch> actions)
                    throws IOException {
                Set<String> seen = new HashSet<>();
                List<FilteredColumnarBatch> all =
                        actions.map(batch -> withTombstones(batch, seen)).toInMemoryList();
                super.writeParquetFileAtomically(path, Utils.toCloseableIterator(all.iterator()));
            }
        };
    }

    /**
     * Kernel drops the tombstones of the checkpoint before, so that VACUUM would delete files that old revisions still need.
     * It also keeps the tombstone of a file that has been restored since. The batches come newest first.
     */
    private FilteredColumnarBatch withTombstones(FilteredColumnarBatch batch, Set<String> seen) {
        StructType schema = batch.getData().getSchema();
        ColumnVector adds = batch.getData().getColumnVector(schema.indexOf("add"));
        ColumnVector removes = batch.getData().getColumnVector(schema.indexOf("remove"));
        boolean[] kept = new boolean[batch.getData().getSize()];
        for (int row = 0; row < kept.length; row++) {
            kept[row] = batch.getSelectionVector().orElseThrow().getBoolean(row);
            if (!adds.isNullAt(row)) {
                seen.add(member(adds, "path").getString(row));
            } else if (!removes.isNullAt(row)) {
                ColumnVector time = member(removes, "deletionTimestamp");
                kept[row] = seen.add(member(removes, "path").getString(row))
                        && !time.isNullAt(row)
                        && time.getLong(row) > tombstonesAfter;
            }
        }
        return new FilteredColumnarBatch(
                batch.getData(), Optional.of(getExpressionHandler().createSelectionVector(kept, 0, kept.length)));
    }

    private static ColumnVector member(ColumnVector struct, String name) {
        return struct.getChild(((StructType) struct.getDataType()).indexOf(name));
    }
}
