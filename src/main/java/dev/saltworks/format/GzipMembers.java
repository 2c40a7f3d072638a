package dev.saltworks.format;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks every member of a gzip, and throws {@link ZipException} unless each is whole. The JDK's stream mistakes
 * truncation in a later member's header for the end; Commons Compress by itself refuses the padding that gzip allows.
 */
public final class GzipMembers extends BlockStream {
    private final BufferedInputStream in;
    private @Nullable InputStream member;

    public GzipMembers(InputStream packed) {
        this.in = new BufferedInputStream(packed, 1 << 16);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
            while (true) {
                if (member == null && !skipPadding()) {
                    return -1;
                }
                member = member == null ? new GzipCompressorInputStream(in, false) : member;
                int count = member.read(bytes, offset, length);
                if (count >= 0) {
                    return count;
                }
                member = null;
            }
        } catch (EOFException e) {
            throw new ZipException("the gzip stops short");
        } catch (IOException e) {
            // Commons Compress has no type of its own for damage.
            boolean damaged = e.getStackTrace().length > 0
                    && e.getStackTrace()[0].getClassName().equals(GzipCompressorInputStream.class.getName());
            throw damaged ? new ZipException(e.getMessage()) : e;
        }
    }

    /** Whether anything but zeros and white space is left. */
    private boolean skipPadding() throws IOException {
        int next;
        do {
            in.mark(1);
            next = in.read();
        } while (next == 0 || next == '\n' || next == '\r' || next == ' ');
        in.reset();
        return next >= 0;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
