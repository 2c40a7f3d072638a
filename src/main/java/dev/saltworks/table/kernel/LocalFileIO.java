package dev.saltworks.table.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.saltworks.store.StoragePath;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Delta's log on a local disk. Hadoop's file system is slow to start, never syncs, and renames over a file that exists. */
final class LocalFileIO implements FileIO {
    static final String SCHEME = "file:";

    private static Path local(String uri) {
        return Path.of(uri.substring(SCHEME.length()));
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String uri) throws IOException {
        Path first = local(uri);
        List<FileStatus> found = new ArrayList<>();
        try (Stream<Path> files = Files.list(requireNonNull(first.getParent()))) {
            for (Path file :
                    files.filter(each -> each.compareTo(first) >= 0).sorted().toList()) {
                try {
                    found.add(getFileStatus(SCHEME + file));
                } catch (NoSuchFileException e) {
                    // A writer has just cleaned it away.
                }
            }
        } catch (NoSuchFileException e) {
            throw new FileNotFoundException(uri);
        }
        return Utils.toCloseableIterator(found.iterator());
    }

    @Override
    public FileStatus getFileStatus(String uri) throws IOException {
        BasicFileAttributes file = Files.readAttributes(local(uri), BasicFileAttributes.class);
        return FileStatus.of(uri, file.size(), file.lastModifiedTime().toMillis());
    }

    @Override
    public String resolvePath(String uri) {
        return uri;
    }

    @Override
    public boolean mkdirs(String uri) throws IOException {
        Files.createDirectories(local(uri));
        return true;
    }

    @Override
    public boolean delete(String uri) throws IOException {
        deleteChecksum(local(uri));
        return Files.deleteIfExists(local(uri));
    }

    /** Spark keeps one beside each file, and refuses a file that does not match it. */
    private static void deleteChecksum(Path file) throws IOException {
        Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    private static StoragePath stored(Path file) {
        return StoragePath.of(file.toString(), Configuration::new);
    }

    @Override
    public InputFile newInputFile(String uri, long size) {
        return new InputFile() {
            @Override
            public long length() throws IOException {
                return Files.size(local(uri));
            }

            @Override
            public String path() {
                return uri;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                if (!Files.exists(local(uri))) {
                    throw new FileNotFoundException(uri);
                }
                return new SeekableFile(stored(local(uri)));
            }
        };
    }

    @Override
    public OutputFile newOutputFile(String uri) {
        return new OutputFile() {
            @Override
            public String path() {
                return uri;
            }

            @Override
            public PositionOutputStream create(boolean atomic) {
                return new Checkpoint(local(uri));
            }

            @Override
            public void writeAtomically(CloseableIterator<String> lines, boolean overwrite) throws IOException {
                byte[] content = (String.join("\n", lines.toInMemoryList()) + "\n").getBytes(UTF_8);
                if (overwrite) {
                    deleteChecksum(local(uri));
                    stored(local(uri)).write(content);
                } else {
                    writeIfAbsent(local(uri), content);
                }
            }
        };
    }

    /** A hard link fails if its name is taken, as a rename does not. */
    private static void writeIfAbsent(Path file, byte[] content) throws IOException {
        Path temporary = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            try (OutputStream out = stored(temporary).create()) {
                out.write(content);
            }
            try {
                Files.createLink(file, temporary);
            } catch (FileSystemException | UnsupportedOperationException e) {
                // Either the name is taken, which fails this too, or the disk has no links.
                Files.move(temporary, file);
            }
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** It appears whole when it is closed. */
    private static final class Checkpoint extends PositionOutputStream {
        private final Path file;
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        private boolean closed;

        Checkpoint(Path file) {
            this.file = file;
        }

        @Override
        public long getPos() {
            return content.size();
        }

        @Override
        public void write(int next) {
            content.write(next);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            content.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                writeIfAbsent(file, content.toByteArray());
            }
        }
    }
}
