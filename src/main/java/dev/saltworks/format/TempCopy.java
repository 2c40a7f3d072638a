package dev.saltworks.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A body in the temporary folder, for formats whose index is at their end. Closing it deletes the file. */
record TempCopy(Path file) implements Closeable {
    static TempCopy of(InputStream in, BodySizeLimiter limiter) throws IOException {
        TempCopy copy = new TempCopy(Files.createTempFile("saltworks", ".body"));
        boolean whole = false;
        try (OutputStream out = Files.newOutputStream(copy.file)) {
            limiter.transfer(in, out);
            whole = true;
            return copy;
        } finally {
            if (!whole) {
                copy.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(file);
    }
}
