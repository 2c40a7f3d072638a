package dev.saltworks.format;

import java.io.IOException;
import java.io.InputStream;

/** Remembers the last bytes that went through it. */
final class TailStream extends BlockStream {
    private final InputStream in;
    private final byte[] last;

    TailStream(InputStream in, int bytes) {
        this.in = in;
        this.last = new byte[bytes];
    }

    byte[] last() {
        return last;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        int fresh = Math.min(Math.max(0, count), last.length);
        System.arraycopy(last, fresh, last, 0, last.length - fresh);
        System.arraycopy(bytes, offset + Math.max(0, count) - fresh, last, last.length - fresh, fresh);
        return count;
    }
}
