package dev.saltworks.staging;

import java.io.Serializable;
import java.util.stream.Stream;

/**
 * A stretch of a staged file, with records that one fragment read in a row.
 *
 * @param offset in bytes, in the records' file
 * @param index in rows, in the hashes' file
 * @param rowsBefore its place in its query
 * @param digest the sum of its rows' hashes
 * @param bytes of its records as they are staged
 * @param largest the bytes of the largest
 * @param filtered how many of its rows only stand for a record that was filtered out
 */
public record Segment(
        String file,
        long offset,
        long index,
        long rows,
        long pages,
        long rowsBefore,
        long digest,
        long bytes,
        long largest,
        long filtered)
        implements Serializable {
    /** The names of the files that hold it. */
    public Stream<String> files() {
        return rows == 0 ? Stream.of() : Stream.of(file, file + StagedFile.HASHES);
    }
}
