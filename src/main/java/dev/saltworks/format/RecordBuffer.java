package dev.saltworks.format;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** One body's records, held until the body is known to be whole: in memory while it is small, then in an {@link Overflow}. */
public final class RecordBuffer implements AutoCloseable {
    /** Counted in the body's bytes. Parsed records take several times that, on each connection at once. */
    private static final long MAX_BYTES_IN_MEMORY = 1 << 20;

    /** How many of the last records stay at hand, for a cursor such as {@code data.-1.id}. */
    private static final int TAIL = 4;

    private final LongSupplier bodyBytes;
    private final Supplier<Overflow> overflows;
    private final List<Map<String, Object>> head = new ArrayList<>();
    private final List<Map<String, Object>> tail = new ArrayList<>();
    private @Nullable Overflow overflow;
    private @Nullable Runnable permit;
    private @Nullable Consumer<Map<String, Object>> consumer;
    private long size;

    /** {@code bodyBytes} tells about how many bytes have been read so far. */
    public RecordBuffer(LongSupplier bodyBytes, Supplier<Overflow> overflows) {
        this.overflows = overflows;
        this.bodyBytes = bodyBytes;
    }

    public static RecordBuffer empty() {
        return new RecordBuffer(() -> 0, () -> Overflow.TEMP_FILE.open(false));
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
        if (overflow == null && (head.isEmpty() || bodyBytes.getAsLong() < MAX_BYTES_IN_MEMORY)) {
            head.add(record);
            return;
        }
        try {
            if (overflow == null) {
                overflow = overflows.get();
                for (Map<String, Object> early : head) {
                    overflow.add(early);
                }
            }
            overflow.add(record);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        tail.add(record);
        while (tail.size() > (permit == null ? TAIL : 1)) {
            tail.remove(0);
        }
    }

    /** From now on, records are counted and passed to the consumer instead of being kept. */
    void streamTo(Consumer<Map<String, Object>> taker) {
        consumer = taker;
    }

    /** Says that a large record is on its way, and waits until there is room for it. */
    void expectLarge() {
        permit = permit == null ? LargeRecordPermits.take() : permit;
    }

    public long size() {
        return size;
    }

    /** The buffer must not be empty. */
    public Map<String, Object> first() {
        return head.get(0);
    }

    /** The buffer must not be empty. */
    public Map<String, Object> last() {
        return ends().get(ends().size() - 1);
    }

    /** Where the records are, if they have outgrown memory. */
    public Optional<Overflow> overflow() {
        return Optional.ofNullable(overflow);
    }

    /** All the records of a small body; the first and the last ones of a large one. It is a view, as JSON lines ask for it once for each line. */
    public List<Map<String, Object>> ends() {
        return new AbstractList<>() {
            @Override
            public Map<String, Object> get(int index) {
                return index < head.size() ? head.get(index) : tail.get(index - head.size());
            }

            @Override
            public int size() {
                return head.size() + tail.size();
            }
        };
    }

    /** Hands over the first records, up to a count. */
    public void drain(long limit, IOConsumer<Map<String, Object>> sink) throws IOException {
        Iterator<Map<String, Object>> records = limit <= head.size() ? head.iterator() : records();
        for (long left = Math.min(limit, size); left > 0; left--) {
            sink.accept(records.next());
        }
    }

    /** Reads them all, once no more are added. Only one iterator may be in use at a time. */
    public Iterator<Map<String, Object>> records() throws IOException {
        if (overflow == null) {
            return head.iterator();
        }
        RecordCodec.Input in = overflow.read();
        return new Iterator<>() {
            private long next;

            @Override
            public boolean hasNext() {
                return next < size;
            }

            @Override
            public Map<String, Object> next() {
                try {
                    next++;
                    return in.record();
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
                overflow.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
