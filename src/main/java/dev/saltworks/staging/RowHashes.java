package dev.saltworks.staging;

import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Up to a million neighbouring rows of a staged file, known by their hashes alone. */
public record RowHashes(String file, long index, int rows) implements Serializable {
    private static final int MAX_ROWS = 1 << 20;
    private static final int CHUNK = 4096;

    /** What is hashed, in the order in which a row's hashes are stored. */
    public enum Of {
        KEY,
        ROW
    }

    static Stream<RowHashes> of(Segment segment) {
        return LongStream.iterate(0, row -> row < segment.rows(), row -> row + MAX_ROWS)
                .mapToObj(row -> new RowHashes(
                        segment.file(), segment.index() + row, (int) Math.min(MAX_ROWS, segment.rows() - row)));
    }

    /** One hash for each row. */
    long[] read(StoragePath data, Of column) {
        long[] hashes = new long[rows];
        try (InputStream in = StagedFile.hashes(data, file, index)) {
            for (int row = 0; row < rows; ) {
                LongBuffer chunk = ByteBuffer.wrap(IOUtils.readFully(in, Math.min(rows - row, CHUNK) * 2 * Long.BYTES))
                        .asLongBuffer();
                for (int i = column == Of.KEY ? 0 : 1; i < chunk.limit(); i += 2) {
                    hashes[row++] = chunk.get(i);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return hashes;
    }
}
