package dev.saltworks.format;

import java.io.IOException;
import java.io.InputStream;

/** Routes single-byte reads and skips through {@link #read(byte[], int, int)}, which a filter stream does not. */
public abstract class BlockStream extends InputStream {
    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public abstract int read(byte[] bytes, int offset, int length) throws IOException;
}
