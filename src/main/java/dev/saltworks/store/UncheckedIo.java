package dev.saltworks.store;

import java.io.IOException;
import java.io.UncheckedIOException;

/** File system work whose failure the caller can only report. */
@FunctionalInterface
interface UncheckedIo<T> {
    T run() throws IOException;

    static <T> T unchecked(UncheckedIo<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
