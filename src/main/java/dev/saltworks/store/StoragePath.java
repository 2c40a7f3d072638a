package dev.saltworks.store;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.function.Failable;
import org.apache.hadoop.conf.Configuration;

/**
 * A file or folder, which need not exist. It can be sent to executors.
 *
 * <p>Writing makes the missing parents. Every failure of the file system is an {@link UncheckedIOException}.
 */
public sealed interface StoragePath extends Serializable permits LocalPath, HadoopPath {
    /** A local path, or a URI. Hadoop's settings are asked for only where the location is not on a local disk. */
    static StoragePath of(String location, Supplier<Configuration> hadoop) {
        if (location.startsWith("file:")) {
            return new LocalPath(LocalPath.pathOf(location));
        }
        return location.matches("[A-Za-z][A-Za-z0-9+.-]+:/.*")
                ? new HadoopPath(location, hadoop.get())
                : new LocalPath(location);
    }

    /** The URI to pass to Spark and Delta. */
    String uri();

    String name();

    StoragePath child(String name);

    StoragePath parent();

    boolean exists();

    boolean isFolder();

    /** A folder's children, sorted by name; empty if it does not exist. */
    List<StoragePath> list();

    InputStream open(long offset);

    /** A new file, which is durable once it is closed. */
    OutputStream create();

    /** Writes a file's content. If it throws, the file stays as it was. */
    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Writes the whole file, so that a reader finds all of the content or none of it. */
    default void write(byte[] content) {
        Failable.run(() -> write(out -> out.write(content), ""));
    }

    /** Like {@link #write(byte[])}, with an octal permission, or "" for the default. */
    void write(Content content, String permission) throws IOException;

    /** Deletes recursively, if the path exists. */
    void delete();

    /** Takes the lock at this path unless another run holds it. The lock is released if its process dies. */
    Optional<Lock> tryLock();

    /** Waits up to ten minutes for the lock. Calls {@code onWaiting} once if it is not free at first. */
    default Optional<Lock> awaitLock(BooleanSupplier stopping, Runnable onWaiting) {
        long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
        Optional<Lock> lock = tryLock();
        if (lock.isEmpty()) {
            onWaiting.run();
        }
        while (lock.isEmpty()
                && System.nanoTime() < end
                && !stopping.getAsBoolean()
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(200, 1000)));
            lock = tryLock();
        }
        return lock;
    }

    default Optional<byte[]> read() {
        try (InputStream in = open(0)) {
            return Optional.of(in.readAllBytes());
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof NoSuchFileException || e.getCause() instanceof FileNotFoundException) {
                return Optional.empty();
            }
            throw e;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
