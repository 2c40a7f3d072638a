package dev.saltworks.format;

import dev.saltworks.api.FailedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads any Parquet file, one row group at a time. */
final class ParquetRecords {
    private ParquetRecords() {}

    static void read(InputStream body, Consumer<@Nullable Object> rows, BodySizeLimiter limiter) throws IOException {
        try (TempCopy copy = TempCopy.of(body, limiter)) {
            read(copy.file(), rows, limiter);
        }
    }

    private static void read(Path path, Consumer<@Nullable Object> rows, BodySizeLimiter limiter)
            throws MalformedBodyException {
        ParquetReadOptions options = ParquetReadOptions.builder()
                .withCodecFactory(new CodecFactory(new Configuration(false), 0))
                .usePageChecksumVerification()
                .build();
        ParquetValues values = new ParquetValues(limiter);
        try (ParquetFileReader file = ParquetFileReader.open(new Input(path), options)) {
            MessageType schema = file.getFileMetaData().getSchema();
            for (BlockMetaData block : file.getRowGroups()) {
                limiter.hold(block.getCompressedSize(), "A row group of the Parquet file", "Write smaller row groups");
            }
            for (PageReadStore pages = file.readNextRowGroup(); pages != null; pages = file.readNextRowGroup()) {
                RecordReader<Group> reader = new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(pages, new GroupRecordConverter(schema));
                for (long left = pages.getRowCount(); left > 0; left--) {
                    rows.accept(values.object(reader.read(), 0));
                }
            }
        } catch (FailedException | UncheckedIOException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // The library has no one type for a damaged file.
            throw new MalformedBodyException(
                    "it is not whole, valid Parquet (" + StringUtils.abbreviate(e.getMessage(), 200) + ")");
        }
    }

    private record Input(Path path) implements InputFile {
        @Override
        public long getLength() throws IOException {
            return Files.size(path);
        }

        @Override
        public SeekableInputStream newStream() throws IOException {
            SeekableByteChannel channel = Files.newByteChannel(path);
            return new DelegatingSeekableInputStream(Channels.newInputStream(channel)) {
                @Override
                public long getPos() throws IOException {
                    return channel.position();
                }

                @Override
                public void seek(long position) throws IOException {
                    channel.position(position);
                }
            };
        }

        @Override
        public String toString() {
            return "the file";
        }
    }
}
