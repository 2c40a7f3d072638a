package dev.saltworks.table.kernel;

import dev.saltworks.api.Json;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/** Writes rows into new files of a table, each of up to so many rows. They count only once a commit names them. */
final class DataFileWriter implements Consumer<Object[]>, AutoCloseable {
    private static final String PREFIX = "part-local-";

    private final StoragePath table;
    private final TableColumns columns;
    private final long rowsPerFile;
    private final boolean largeRecords;
    private final Consumer<String> onCreate;
    private final List<DataFile> files = new ArrayList<>();
    private @Nullable Open open;

    private record Open(String name, ParquetRowWriter writer, FileStatistics statistics) {}

    /** {@code onCreate} is told each file's name before it exists. */
    DataFileWriter(
            StoragePath table,
            TableColumns columns,
            long rowsPerFile,
            boolean largeRecords,
            Consumer<String> onCreate) {
        this.table = table;
        this.columns = columns;
        this.rowsPerFile = rowsPerFile;
        this.largeRecords = largeRecords;
        this.onCreate = onCreate;
    }

    @Override
    public void accept(Object[] row) {
        try {
            if (open == null) {
                String name = PREFIX + UUID.randomUUID() + ".snappy.parquet";
                onCreate.accept(name);
                open = new Open(
                        name,
                        new ParquetRowWriter(table.child(name).create(), columns.cells(), largeRecords),
                        new FileStatistics(columns));
            }
            open.writer().write(row);
            open.statistics().add(row);
            if (open.statistics().rows() == rowsPerFile) {
                finish();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Ends the file that is open, and gives all so far. */
    List<DataFile> finish() {
        if (open != null) {
            Json statistics = open.statistics().toJson(Failable.get(open.writer()::finish));
            files.add(new DataFile(table, open.name(), open.writer().bytes(), statistics.toString()));
            close();
        }
        return files;
    }

    @Override
    public void close() {
        if (open != null) {
            ParquetRowWriter writer = open.writer();
            open = null;
            Failable.run(writer::close);
        }
    }

    static boolean isOurs(DataFile file) {
        return file.name().startsWith(PREFIX);
    }
}
