package dev.saltworks.table.kernel;

import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.schema.Type;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of {@link Cells} to one Parquet file. It feeds the columns itself, as Parquet's record API takes a third
 * longer and loads Hadoop's configuration.
 */
final class ParquetRowWriter implements Closeable {
    /** Spark refuses times before 1900 from a file that does not name it, as it cannot tell their calendar. */
    private static final Map<String, String> FOOTER = Map.of("org.apache.spark.version", "3.5.5");

    /** All of this process's writers together buffer an eighth of the heap at most. */
    private static final long ROW_GROUP_BYTES = Math.min(
            128 << 20,
            Runtime.getRuntime().maxMemory() / 8 / Runtime.getRuntime().availableProcessors());

    /** Footers and page headers keep no more of a value. */
    private static final int BOUND_BYTES = 256;

    private final Type.Struct columns;
    private final MessageType schema;
    private final ParquetProperties properties;
    private final CodecFactory codecs =
            new CodecFactory(new Configuration(false), ParquetProperties.DEFAULT_PAGE_SIZE / 16);
    private final Output output;
    private final ParquetFileWriter file;
    private final int rowsPerCheck;
    private @Nullable RowGroup group;

    /** With large records, the size of the buffers is looked at after each. */
    ParquetRowWriter(OutputStream out, Type.Struct columns, boolean largeRecords) throws IOException {
        this.columns = columns;
        this.schema = ParquetTypes.of(columns);
        this.rowsPerCheck = largeRecords ? 1 : 100;
        this.properties = ParquetProperties.builder()
                .withMinRowCountForPageSizeCheck(rowsPerCheck)
                .withMaxRowCountForPageSizeCheck(
                        largeRecords ? 1 : ParquetProperties.DEFAULT_MAXIMUM_RECORD_COUNT_FOR_CHECK)
                .build();
        this.output = new Output(out);
        this.file = new ParquetFileWriter(
                output,
                schema,
                ParquetFileWriter.Mode.CREATE,
                ROW_GROUP_BYTES,
                0,
                properties.getColumnIndexTruncateLength(),
                BOUND_BYTES,
                true);
        file.start();
    }

    /** Writes a file to nowhere, which unpacks Snappy's native library among others. */
    static void loadLibraries() {
        Type.Struct metadata = DeltaSchema.allColumns(DeltaSchema.of(Type.Struct.EMPTY));
        try (ParquetRowWriter writer = new ParquetRowWriter(OutputStream.nullOutputStream(), metadata, false)) {
            writer.write(new Object[] {0L, "", "", "", null});
            writer.finish();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Cells beyond the columns are ignored. */
    void write(Object[] row) throws IOException {
        group = group == null ? new RowGroup() : group;
        for (int i = 0; i < group.fields.length; i++) {
            group.fields[i].write(row[i], 0, 0);
        }
        group.store.endRecord();
        if (++group.rows % rowsPerCheck == 0 && group.store.getBufferedSize() > ROW_GROUP_BYTES) {
            flush();
        }
    }

    private void flush() throws IOException {
        if (group != null) {
            file.startBlock(group.rows);
            group.store.flush();
            group.pages.flushToFileWriter(file);
            file.endBlock();
            group.store.close();
            group = null;
        }
    }

    /** Makes the file whole and durable, and gives its row groups with their exact statistics. */
    List<BlockMetaData> finish() throws IOException {
        flush();
        file.end(FOOTER);
        return file.getFooter().getBlocks();
    }

    long bytes() {
        return output.bytes.getByteCount();
    }

    @Override
    public void close() throws IOException {
        codecs.release();
        output.bytes.close();
    }

    private final class RowGroup {
        final ColumnChunkPageWriteStore pages = new ColumnChunkPageWriteStore(
                codecs.getCompressor(CompressionCodecName.SNAPPY),
                schema,
                properties.getAllocator(),
                properties.getColumnIndexTruncateLength());
        final ColumnWriteStore store = properties.newColumnWriteStore(schema, pages);
        final Field[] fields = Field.members(
                columns,
                0,
                schema.getColumns().stream().map(store::getColumnWriter).iterator());
        long rows;
    }

    /** A column, a struct's member or an array's element. It turns nesting into Parquet's repetition and definition levels. */
    private static final class Field {
        private final Type type;
        private final int arrays;
        private final Field[] children;
        private final @Nullable ColumnWriter column;

        /** The field lies within so many arrays. Its leaves take the next of the writers. */
        Field(Type type, int arrays, Iterator<ColumnWriter> writers) {
            this.type = type;
            this.arrays = arrays;
            this.children = type instanceof Type.Struct struct
                    ? members(struct, arrays, writers)
                    : type instanceof Type.Array array
                            ? new Field[] {new Field(array.element(), arrays + 1, writers)}
                            : new Field[0];
            this.column = children.length == 0 ? writers.next() : null;
        }

        static Field[] members(Type.Struct struct, int arrays, Iterator<ColumnWriter> writers) {
            return struct.fields().stream()
                    .map(field -> new Field(field.type(), arrays, writers))
                    .toArray(Field[]::new);
        }

        /** The definition level is its parent's. */
        void write(@Nullable Object value, int repetition, int definition) {
            if (value == null) {
                writeNull(repetition, definition);
            } else if (column != null) {
                ParquetTypes.write(value, type, column, repetition, definition + 1);
            } else {
                writeNested((Object[]) value, repetition, definition + 1);
            }
        }

        private void writeNested(Object[] values, int repetition, int definition) {
            if (type instanceof Type.Struct) {
                for (int i = 0; i < children.length; i++) {
                    children[i].write(values[i], repetition, definition);
                }
            } else if (values.length == 0) {
                writeNull(repetition, definition);
            } else {
                for (int i = 0; i < values.length; i++) {
                    children[0].write(values[i], i == 0 ? repetition : arrays + 1, definition + 1);
                }
            }
        }

        private void writeNull(int repetition, int definition) {
            if (column != null) {
                column.writeNull(repetition, definition);
            }
            for (Field child : children) {
                child.writeNull(repetition, definition);
            }
        }
    }

    private static final class Output implements OutputFile {
        final CountingOutputStream bytes;

        Output(OutputStream file) {
            this.bytes = new CountingOutputStream(new BufferedOutputStream(file, 1 << 16));
        }

        @Override
        public PositionOutputStream create(long blockSize) {
            return new DelegatingPositionOutputStream(bytes) {
                @Override
                public long getPos() {
                    return bytes.getByteCount();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return create(blockSize);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
