package dev.saltworks.write;

import java.util.List;

/**
 * How an ingested table's rows lie in files. A MERGE rewrites each file that it touches, so files are kept to a
 * moderate size, and neighbouring keys together.
 *
 * @param keys empty if rows are not matched by key
 */
public record FileLayout(long rowsPerFile, List<ColumnPath> keys) {
    /** About 6 MB of narrow records, which a cold core rewrites in three seconds. */
    private static final long MIN_ROWS = 150_000;

    /** Files grow with the table, so that it has about this many until they reach {@link #MAX_ROWS}. */
    private static final long FILES = 1_000;

    private static final long MAX_ROWS = 4_000_000;

    /** So many files may hold the neighbours of one key. Sorting costs as much as writing, so a table is sorted only if it has twice as many. */
    public static final int SPREAD = 8;

    /** Each sorting task writes several files, as only its last one comes out small. */
    private static final int FILES_PER_TASK = 4;

    /** For a table of so many rows, unless the rows of a file are given. */
    public static FileLayout of(long tableRows, long given, List<ColumnPath> keys) {
        return new FileLayout(given > 0 ? given : Math.min(MAX_ROWS, Math.max(MIN_ROWS, tableRows / FILES)), keys);
    }

    public boolean isWorthSorting(long rows) {
        return !keys.isEmpty() && rows > 2 * SPREAD * rowsPerFile;
    }

    /** Into how many ranges of keys so many rows are sorted. */
    public int sortingTasks(long rows) {
        return (int) (rows / rowsPerFile / FILES_PER_TASK + 1);
    }
}
