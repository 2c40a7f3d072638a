package dev.saltworks.format;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.saltworks.api.FailedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import okio.BufferedSink;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/** One body's records, held until the body is known to be whole: in memory while it is small, then on a local disk. */
public final class RecordBuffer implements AutoCloseable {
    /** Of the body's bytes. Parsed, they take several times that, on each connection at once. */
    private static final long IN_MEMORY = 1 << 20;

    /** How many of the last records stay at hand, for a cursor such as {@code data.-1.id}. */
    private static final int TAIL = 4;

    private final LongSupplier bodyBytes;
    private final List<Map<String, Object>> head = new ArrayList<>();
    private final Deque<Map<String, Object>> tail = new ArrayDeque<>();
    private @Nullable Overflow overflow;
    private @Nullable Runnable permit;
    private @Nullable Consumer<Map<String, Object>> consumer;
    private long size;

    private record Overflow(FileChannel file, BufferedSink sink, RecordCodec.Output output) {}

    /** What takes records, and may fail to store them. */
    @FunctionalInterface
    public interface Sink {
        void accept(Map<String, Object> record) throws IOException;
    }

    /** The supplier tells about how many bytes have been read so far. */
    public RecordBuffer(LongSupplier bodyBytes) {
        this.bodyBytes = bodyBytes;
    }

    public static RecordBuffer empty() {
        return new RecordBuffer(() -> 0);
    }

    /** Anything but an object becomes a record with the one field {@code value}. */
    @SuppressWarnings("unchecked")
    public void add(@Nullable Object item) {
        Map<String, Object> record = item instanceof Map
                ? (Map<String, Object>) item
                : new LinkedHashMap<>(Collections.singletonMap("value", item));
        size++;
        if (consumer != null) {
            consumer.accept(record);
            return;
        }
        if (overflow == null && (head.isEmpty() || bodyBytes.getAsLong() < IN_MEMORY)) {
            head.add(record);
            return;
        }
        try {
            if (overflow == null) {
                FileChannel file =
                        FileChannel.open(Files.createTempFile("saltworks", ".spool"), READ, WRITE, DELETE_ON_CLOSE);
                BufferedSink sink = Okio.buffer(Okio.sink(Channels.newOutputStream(file)));
                overflow = new Overflow(file, sink, new RecordCodec.Output(sink));
            }
            overflow.output().write(record);
        } catch (IOException e) {
            throw new FailedException(
                    "A large response could not be held in the temporary folder (" + e.getMessage()
                            + "). Free some space there, or ask for smaller pages.",
                    e);
        }
        tail.addLast(record);
        while (tail.size() > (permit == null ? TAIL : 1)) {
            tail.removeFirst();
        }
    }

    /** From now on it only counts the records, and hands them on. */
    void passOnTo(Consumer<Map<String, Object>> taker) {
        consumer = taker;
    }

    /** Says that a large record is on its way, and waits until there is room for it. */
    void expectLarge() {
        permit = permit == null ? LargeRecordPermits.take() : permit;
    }

    public long size() {
        return size;
    }

    /** There must be one. */
    public Map<String, Object> first() {
        return head.get(0);
    }

    /** There must be one. */
    public Map<String, Object> last() {
        return tail.isEmpty() ? head.get(head.size() - 1) : tail.getLast();
    }

    /** All the records of a small body; the first and the last ones of a large one. */
    public List<Map<String, Object>> ends() {
        return Stream.concat(head.stream(), tail.stream()).toList();
    }

    /** Hands over the first records, up to a count. */
    public void drain(long most, Sink sink) throws IOException {
        Iterator<Map<String, Object>> records = records();
        for (long left = Math.min(most, size); left > 0; left--) {
            sink.accept(records.next());
        }
    }

    /** Reads them all, once no more are added. Only one reading may be under way. */
    public Iterator<Map<String, Object>> records() throws IOException {
        if (overflow == null) {
            return head.iterator();
        }
        overflow.sink().flush();
        RecordCodec.Input in =
                new RecordCodec.Input(Channels.newInputStream(overflow.file().position(0)));
        return new Iterator<>() {
            private long next;

            @Override
            public boolean hasNext() {
                return next < size;
            }

            @Override
            public Map<String, Object> next() {
                try {
                    return next++ < head.size() ? head.get((int) next - 1) : in.record();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    @Override
    public void close() {
        if (permit != null) {
            permit.run();
            permit = null;
        }
        try {
            if (overflow != null) {
                overflow.file().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
