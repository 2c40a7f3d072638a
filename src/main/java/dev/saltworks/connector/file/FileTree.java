package dev.saltworks.connector.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One connection to a file system or server. It connects at its first use, and again after it has been closed. */
interface FileTree extends AutoCloseable {
    /**
     * A file or a folder, with links followed.
     *
     * @param modified epoch milliseconds
     * @param tag an ETag; may be empty
     */
    record Entry(String name, boolean isFolder, long bytes, long modified, String tag) {
        String mark() {
            return (bytes + " " + Instant.ofEpochMilli(modified) + " " + tag).strip();
        }
    }

    /** Opens a tree on the driver or an executor, as a connection itself cannot be serialized. */
    @FunctionalInterface
    interface Opener extends Serializable {
        FileTree open();
    }

    /** Nothing if there is no such path. */
    Optional<Entry> stat(String path) throws IOException;

    List<Entry> list(String folder) throws IOException;

    InputStream read(String file) throws IOException;

    /** May be called from another thread, to cancel a read. */
    @Override
    void close();
}
