package dev.saltworks.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.hadoop.fs.permission.FsPermission;

/** A path on a local disk. Hadoop's local file system would fork {@code chmod} for each file, and never fsync. */
record LocalPath(String location) implements StoragePath {
    /** Closing any channel on a file releases this JVM's lock on it, so a locked file must not be opened again. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    LocalPath {
        location = Path.of(location).toAbsolutePath().normalize().toString();
    }

    /** People write file URIs both with and without percent escapes. */
    static String pathOf(String fileUri) {
        try {
            return Path.of(new URI(fileUri)).toString();
        } catch (URISyntaxException | IllegalArgumentException e) {
            return fileUri.replaceFirst("^file:(//)?", "");
        }
    }

    private Path path() {
        return Path.of(location);
    }

    @Override
    public String uri() {
        return "file:" + location;
    }

    @Override
    public String name() {
        return String.valueOf(path().getFileName());
    }

    @Override
    public StoragePath child(String name) {
        return new LocalPath(location + "/" + name);
    }

    @Override
    public StoragePath parent() {
        return child("..");
    }

    @Override
    public boolean exists() {
        return Files.exists(path());
    }

    @Override
    public boolean isFolder() {
        return Files.isDirectory(path());
    }

    @Override
    public List<StoragePath> list() {
        return Failable.get(() -> {
            try (Stream<Path> children = Files.list(path())) {
                return children.sorted()
                        .<StoragePath>map(child -> new LocalPath(child.toString()))
                        .toList();
            } catch (NoSuchFileException e) {
                return List.of();
            }
        });
    }

    @Override
    public InputStream open(long offset) {
        return Failable.get(() -> {
            InputStream in = Files.newInputStream(path());
            in.skipNBytes(offset);
            return in;
        });
    }

    @Override
    public OutputStream create() {
        return Failable.get(() -> {
            Files.createDirectories(path().getParent());
            return new FileOutputStream(location) {
                @Override
                public void close() throws IOException {
                    try {
                        if (getFD().valid()) {
                            getFD().sync();
                        }
                    } finally {
                        super.close();
                    }
                }
            };
        });
    }

    @Override
    public void write(Content content, String permission) throws IOException {
        LocalPath temporary = (LocalPath) parent().child("." + UUID.randomUUID());
        try {
            try (OutputStream out = temporary.create()) {
                PosixFileAttributeView old = Files.getFileAttributeView(path(), PosixFileAttributeView.class);
                if (old != null && !permission.isEmpty()) {
                    Files.setPosixFilePermissions(
                            temporary.path(), PosixFilePermissions.fromString(new FsPermission(permission).toString()));
                } else if (old != null && exists()) {
                    Files.setPosixFilePermissions(
                            temporary.path(), old.readAttributes().permissions());
                }
                content.writeTo(out);
            }
            Files.move(temporary.path(), path(), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            temporary.delete();
        }
    }

    @Override
    public void delete() {
        if (isFolder() && !Files.isSymbolicLink(path())) {
            list().forEach(StoragePath::delete);
        }
        Failable.get(() -> Files.deleteIfExists(path()));
    }

    @Override
    public Optional<Lock> tryLock() {
        return Failable.get(() -> {
            Path file = Files.createDirectories(path().getParent()).toRealPath().resolve(name());
            if (!LOCKED.add(file)) {
                return Optional.empty();
            }
            boolean taken = false;
            try {
                FileChannel channel = FileChannel.open(file, CREATE, WRITE);
                taken = channel.tryLock() != null;
                if (!taken) {
                    channel.close();
                }
                return taken ? Optional.of(new SystemLock(file, channel)) : Optional.empty();
            } finally {
                if (!taken) {
                    LOCKED.remove(file);
                }
            }
        });
    }

    @Override
    public String toString() {
        return location;
    }

    private record SystemLock(Path file, FileChannel channel) implements Lock {
        @Override
        public void confirm() {
            // The operating system never takes a lock from a living process.
        }

        @Override
        public void close() {
            try {
                Failable.run(channel::close);
            } finally {
                LOCKED.remove(file);
            }
        }
    }
}
