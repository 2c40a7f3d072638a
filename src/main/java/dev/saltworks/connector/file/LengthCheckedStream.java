package dev.saltworks.connector.file;

import dev.saltworks.api.FailedException;
import dev.saltworks.format.BlockStream;
import dev.saltworks.format.Body;
import dev.saltworks.format.MalformedBodyException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** Checks a file against its listed size. Unlike a parser, it can tell a broken connection from a corrupt file. */
final class LengthCheckedStream extends BlockStream {
    private final InputStream in;
    private long left;
    private @Nullable IOException readFailure;

    LengthCheckedStream(InputStream in, long bytes) {
        this.in = in;
        this.left = bytes;
    }

    /**
     * Runs the parser on this stream. A read failure takes precedence over the parse error that it causes.
     *
     * @throws MalformedBodyException if the bytes came as they are stored, and do not parse
     */
    Body parseWith(IOFunction<InputStream, Body> parser) throws IOException {
        try {
            Body body = parser.apply(this);
            if (readFailure == null) {
                return body;
            }
            body.close();
        } catch (MalformedBodyException | FailedException e) {
            if (readFailure == null) {
                throw e;
            }
        } catch (EOFException e) {
            if (readFailure == null) {
                throw new MalformedBodyException("it stops short");
            }
        }
        throw readFailure;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
            int count = in.read(bytes, offset, length);
            left -= Math.max(0, count);
            if (left < 0 || (count < 0 && left > 0)) {
                throw new IOException("it is not of the size that was listed");
            }
            return count;
        } catch (IOException e) {
            readFailure = e;
            throw e;
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(in);
    }
}
