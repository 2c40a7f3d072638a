package dev.saltworks.fetch;

import java.io.Serializable;

/**
 * The records that one fragment staged in one round: a stretch of a connection's file.
 *
 * @param offset in bytes, in the records' file
 * @param index in rows, in the marks' file
 * @param rowsBefore its place in its query
 * @param digest the sum of its rows' hashes
 * @param bytes of its records as they are staged
 * @param largest the bytes of the largest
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
        long largest)
        implements Serializable {}
