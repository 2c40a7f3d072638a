package dev.saltworks.connector.file;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A local disk. Hadoop's view of it would trip over a colon in a name, and hide checksum files. */
final class LocalTree implements FileTree {
    @Override
    public Optional<Entry> stat(String path) throws IOException {
        Path file = Path.of(path);
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            Instant modified = attributes.lastModifiedTime().toInstant();
            return attributes.isOther()
                    ? Optional.empty()
                    : Optional.of(new Entry(
                            String.valueOf(file.getFileName()),
                            attributes.isDirectory(),
                            attributes.size(),
                            modified.toEpochMilli(),
                            ""));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<Entry> list(String folder) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (Stream<Path> children = Files.list(Path.of(folder))) {
            for (Path child : children.toList()) {
                stat(child.toString()).ifPresent(entries::add);
            }
        }
        return entries;
    }

    @Override
    public InputStream read(String file) throws IOException {
        return Files.newInputStream(Path.of(file));
    }

    @Override
    public void close() {
        // It holds nothing open.
    }
}
