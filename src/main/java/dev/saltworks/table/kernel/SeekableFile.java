package dev.saltworks.table.kernel;

import dev.saltworks.store.StoragePath;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;

/** A stored file that is read from any position. */
final class SeekableFile extends SeekableInputStream {
    private final StoragePath path;
    private InputStream in;
    private long position;

    SeekableFile(StoragePath path) {
        this.path = path;
        this.in = path.open(0);
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void seek(long wanted) throws IOException {
        if (wanted != position) {
            in.close();
            in = path.open(wanted);
            position = wanted;
        }
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        position += next < 0 ? 0 : 1;
        return next;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public void readFully(byte[] into, int offset, int length) throws IOException {
        IOUtils.readFully(this, into, offset, length);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
