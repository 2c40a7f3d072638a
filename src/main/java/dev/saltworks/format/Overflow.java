package dev.saltworks.format;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.saltworks.api.FailedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Map;
import okio.BufferedSink;
import okio.Okio;

/** Holds all the records of a body that is too large for memory. Closing it discards them. */
public interface Overflow extends Closeable {
    Factory TEMP_FILE = csv -> new TempFile();

    void add(Map<String, Object> record) throws IOException;

    /** The records from the first, once no more are added. Only one reader may be open at a time. */
    RecordCodec.Input read() throws IOException;

    @FunctionalInterface
    interface Factory extends Serializable {
        Overflow open(boolean csv);
    }

    /** In the temporary folder. */
    final class TempFile implements Overflow {
        private final FileChannel file;
        private final BufferedSink sink;
        private final RecordCodec.Output output;

        private TempFile() {
            try {
                file = FileChannel.open(Files.createTempFile("saltworks", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
            } catch (IOException e) {
                throw noSpace(e);
            }
            sink = Okio.buffer(Okio.sink(Channels.newOutputStream(file)));
            output = new RecordCodec.Output(sink);
        }

        private static FailedException noSpace(IOException e) {
            return new FailedException(
                    "A large response could not be held in the temporary folder (" + e.getMessage()
                            + "). Free some space there, or ask for smaller pages.",
                    e);
        }

        @Override
        public void add(Map<String, Object> record) {
            try {
                output.write(record);
            } catch (IOException e) {
                throw noSpace(e);
            }
        }

        @Override
        public RecordCodec.Input read() throws IOException {
            sink.flush();
            return new RecordCodec.Input(Channels.newInputStream(file.position(0)));
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
