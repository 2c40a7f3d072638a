package dev.saltworks.staging;

import dev.saltworks.format.RecordCodec;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads staged records back. */
public final class StagedReader implements Iterator<StagedReader.Staged>, AutoCloseable {
    private final StoragePath data;
    private final Iterator<StagedBatch.Part> parts;
    private @Nullable Open open;
    private long row;

    /**
     * One record.
     *
     * @param place in its batch: higher for a later window, and within it for a later row
     */
    public record Staged(Map<String, Object> record, WorkUnit work, long place) {}

    private record Open(StagedBatch.Part part, InputStream file, RecordCodec.Input input) {}

    public StagedReader(StoragePath data, List<StagedBatch.Part> parts) {
        this.data = data;
        this.parts = parts.iterator();
    }

    public static void forEach(StoragePath data, List<StagedBatch.Part> parts, Consumer<Staged> action) {
        try (StagedReader reader = new StagedReader(data, parts)) {
            reader.forEachRemaining(action);
        }
    }

    @Override
    public boolean hasNext() {
        return open != null || parts.hasNext();
    }

    @Override
    public Staged next() {
        try {
            if (open == null) {
                StagedBatch.Part part = parts.next();
                InputStream file =
                        data.child(part.segment().file()).open(part.segment().offset());
                open = new Open(part, file, new RecordCodec.Input(file));
                row = 0;
            }
            StagedBatch.Part part = open.part();
            Staged staged = new Staged(open.input().record(), part.work(), part.rowsBefore() + row);
            if (++row == part.rows()) {
                close();
            }
            return staged;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (open != null) {
            IOUtils.closeQuietly(open.file());
            open = null;
        }
    }
}
