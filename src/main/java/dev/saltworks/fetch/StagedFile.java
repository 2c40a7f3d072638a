package dev.saltworks.fetch;

import dev.saltworks.format.RecordCodec;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import okio.BufferedSink;
import okio.Okio;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * What one connection stages in one task attempt: a file of records, and beside it a file of marks, which holds a hash
 * of each row's key and of the whole row. Both start with their format version.
 */
final class StagedFile implements AutoCloseable {
    private static final String MARKS = ".marks";
    private static final int MARK_BYTES = 2 * Long.BYTES;

    private final StoragePath folder;
    private final String name = UUID.randomUUID().toString();
    private @Nullable Open open;
    private RecordCodec.@Nullable Output output;
    private long offset = 1;
    private long index;
    private long rows;
    private long digest;
    private long largest;

    private record Open(CountingOutputStream bytes, BufferedSink records, BufferedSink marks) {
        long position() {
            return bytes.getByteCount() + records.getBuffer().size();
        }
    }

    StagedFile(StoragePath folder) {
        this.folder = folder;
    }

    void add(Map<String, Object> record, long keyHash, long rowHash) throws IOException {
        if (open == null) {
            var bytes = new CountingOutputStream(folder.child(name).create());
            open = new Open(
                    bytes,
                    Okio.buffer(Okio.sink(bytes)),
                    Okio.buffer(Okio.sink(folder.child(name + MARKS).create())));
            open.records().writeByte(StoredJson.FORMAT);
            open.marks().writeByte(StoredJson.FORMAT);
        }
        if (output == null) {
            output = new RecordCodec.Output(open.records());
        }
        long start = open.position();
        output.write(record);
        largest = Math.max(largest, open.position() - start);
        open.marks().writeLong(keyHash).writeLong(rowHash);
        rows++;
        digest += rowHash;
    }

    /** Closes the segment that the records so far make, and opens the next. */
    Segment endSegment(long pages, long rowsBefore) {
        long end = open == null ? offset : open.position();
        Segment segment = new Segment(
                rows == 0 ? "" : name, offset, index, rows, pages, rowsBefore, digest, end - offset, largest);
        offset = end;
        index += rows;
        rows = 0;
        digest = 0;
        largest = 0;
        output = null;
        return segment;
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            try {
                open.records().close();
            } finally {
                open.marks().close();
            }
        }
    }

    static InputStream records(StoragePath folder, Segment segment) {
        return folder.child(segment.file()).open(segment.offset());
    }

    static InputStream marks(StoragePath folder, String file, long index) {
        return folder.child(file + MARKS).open(1 + index * MARK_BYTES);
    }

    /** The names of the files that hold a segment. */
    static Stream<String> filesOf(Segment segment) {
        return segment.rows() == 0 ? Stream.of() : Stream.of(segment.file(), segment.file() + MARKS);
    }
}
