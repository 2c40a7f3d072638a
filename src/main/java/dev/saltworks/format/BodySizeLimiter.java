package dev.saltworks.format;

import dev.saltworks.api.FailedException;
import dev.saltworks.settings.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.IntConsumer;
import org.apache.commons.io.input.ProxyInputStream;

/** Counts a body's bytes, as they came and as they are unpacked, and stops one that passes a limit. */
final class BodySizeLimiter {
    /** A record is held whole in memory, at several times its size. */
    static final int RECORD_MEGABYTES = 32;

    static final int MAX_DEPTH = 64;

    /** Logs and CSV pack 10 to 100 times; only a run of one byte comes near deflate's own limit of 1,032. */
    static final int MAX_RATIO = 750;

    private static final long RATIO_FROM = 16 << 20;

    /** The limit for one parsed record. A body holds three at once: its first, its last and the current one. */
    private static final long MAX_MEMORY = Runtime.getRuntime().maxMemory() / 6;

    /** A hundred connections can each hold a record of this size. */
    private static final long LARGE_MEMORY = Runtime.getRuntime().maxMemory() / 128;

    private long packed;
    private long unpacked;
    private long decoded;
    private long recordStart;
    private long recordMemory;
    private final Runnable onLargeRecord;

    BodySizeLimiter(Runnable onLargeRecord) {
        this.onLargeRecord = onLargeRecord;
    }

    InputStream packed(InputStream in) {
        return counting(in, count -> packed += count);
    }

    InputStream unpacked(InputStream in) {
        return counting(in, count -> {
            unpacked += count;
            if (unpacked > RATIO_FROM && unpacked / MAX_RATIO > packed) {
                throw new FailedException("The body unpacks to over " + MAX_RATIO + " times its size, which is the"
                        + " limit of the decompression ratio. Check that the source sends data.");
            }
            if (unpacked - recordStart > (long) RECORD_MEGABYTES << 20) {
                throw new FailedException("One record is over " + RECORD_MEGABYTES + " MB, which is the limit of a"
                        + " record's size. If the body holds a list of records, name it in " + Setting.RECORDS
                        + "; if it is"
                        + " CSV, look for a quote that is never closed.");
            }
            allocate(2L * count);
        });
    }

    /** Notes that the record being read takes so many more bytes of memory. Many small values take 30 times their text. */
    void allocate(long bytes) {
        recordMemory += bytes;
        if (recordMemory > MAX_MEMORY) {
            throw new FailedException("One record needs over " + (MAX_MEMORY >> 20)
                    + " MB of memory, a sixth of the heap, which is the limit. If the body holds a list of records, name it in "
                    + Setting.RECORDS + "; else give the JVM more memory.");
        }
        if (recordMemory > LARGE_MEMORY) {
            onLargeRecord.run();
        }
    }

    /** Copies counted bytes that are not parsed, and so belong to no record. Returns how many there were. */
    long transfer(InputStream in, OutputStream out) throws IOException {
        long before = unpacked;
        byte[] buffer = new byte[1 << 16];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            out.write(buffer, 0, count);
            recordEnded();
        }
        return unpacked - before;
    }

    /** Notes a value that the format itself had compressed. It counts as so many more bytes of the body. */
    void decoded(long bytes) {
        decoded += bytes;
        allocate(2 * bytes);
    }

    /** Checks a part of a file that its reader holds in memory while it reads many records. */
    void hold(long bytes, String part, String remedy) {
        if (bytes > MAX_MEMORY) {
            throw new FailedException(part + " needs over " + (MAX_MEMORY >> 20)
                    + " MB of memory, a sixth of the heap, which is the limit. " + remedy
                    + ", or give the JVM more memory.");
        }
        if (bytes > LARGE_MEMORY) {
            onLargeRecord.run();
        }
    }

    long bytes() {
        return unpacked + decoded;
    }

    void recordEnded() {
        recordStart = unpacked;
        recordMemory = 0;
    }

    static void requireShallow(int depth) {
        if (depth > MAX_DEPTH) {
            throw new FailedException("The body is nested over " + MAX_DEPTH + " levels deep, which is the limit of"
                    + " nesting. Ask the source for a flatter form.");
        }
    }

    private static InputStream counting(InputStream in, IntConsumer counter) {
        return new ProxyInputStream(in) {
            @Override
            protected void afterRead(int count) {
                counter.accept(Math.max(0, count));
            }
        };
    }
}
