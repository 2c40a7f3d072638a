package dev.saltworks.write;

import dev.saltworks.schema.SchemaEvolution;
import dev.saltworks.staging.Segment;
import dev.saltworks.staging.StagedBatch;
import dev.saltworks.state.Interval;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that one commit does to a table.
 *
 * @param rows of the batch that have a key, duplicates included
 * @param storedRows of the table; -1 if there is no table yet
 * @param schema the columns that the table has afterwards, and the types that are widened for them
 * @param deduplication nothing if the job has no keys, or no row has had one yet
 * @param deleteScope the stored rows that this run speaks for, if it may remove any
 * @param sorts whether the rows are sorted by their keys first
 * @param replacesAllRows whether the batch is a snapshot, and the table has only its rows afterwards, whatever their versions
 * @param keepsUnchanged whether a merge leaves a stored row as it is if the new one has the same content and {@link #staysInWindow}
 */
public record WritePlan(
        Operation operation,
        StagedBatch batch,
        long rows,
        long storedRows,
        SchemaEvolution.Result schema,
        RowConverter converter,
        Optional<Deduplication> deduplication,
        Optional<DeleteScope> deleteScope,
        FileLayout layout,
        boolean sorts,
        boolean replacesAllRows,
        boolean keepsUnchanged) {
    /** The bytes of a file whose records are large on average. Until it is closed, Parquet holds its bounds whole. */
    public static final long LARGE_RECORDS_FILE = 64 << 20;

    private static final long LARGE_RECORD = 256 << 10;

    public enum Operation {
        APPEND,
        /** The rows take the place of all stored ones. */
        REPLACE_TABLE,
        /** The rows are added, and all stored ones in the scope are deleted. */
        REPLACE_SCOPE,
        /** Each row replaces the stored one with its key, unless that is later. Stored rows in the scope that none matches are deleted. */
        MERGE
    }

    /** Whether the table has rows, and new ones take the place of those with their keys. */
    public boolean replacesByKey() {
        return operation != Operation.APPEND && !layout.keys().isEmpty();
    }

    /** Whether a new row's {@code _window} has any time in common with the stored row's. */
    public static boolean staysInWindow(@Nullable String window, @Nullable String stored) {
        return window != null
                && stored != null
                && (window.equals(stored) || Interval.parse(window).overlaps(Interval.parse(stored)));
    }

    public boolean hasLargeRecords() {
        return batch.segments().stream().anyMatch(segment -> segment.largest() > LARGE_RECORD);
    }

    /** The layout's, or fewer if the records are large. */
    public long rowsPerFile() {
        long average = batch.segments().stream().mapToLong(Segment::bytes).sum() / Math.max(1, rows);
        return average > LARGE_RECORD ? Math.max(1, LARGE_RECORDS_FILE / average) : layout.rowsPerFile();
    }
}
