package dev.saltworks.fetch;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * Links the dispatcher with the connections in its own JVM, for progress and for a prompt stop. A task in another JVM
 * gets one that nobody reads: its progress shows when it ends, and it is stopped by cancelling its Spark job.
 */
final class LiveProgress implements AutoCloseable {
    private static final Map<UUID, LiveProgress> FETCHES = new ConcurrentHashMap<>();

    final LongAdder rows = new LongAdder();
    final LongAdder pages = new LongAdder();

    /** The slow request that each pool is waiting for. */
    final Map<ConnectionPool, String> waiting = new ConcurrentHashMap<>();

    volatile boolean stopping;

    static LiveProgress open(UUID fetch) {
        return FETCHES.computeIfAbsent(fetch, id -> new LiveProgress());
    }

    static LiveProgress of(UUID fetch) {
        return FETCHES.getOrDefault(fetch, new LiveProgress());
    }

    @Override
    public void close() {
        FETCHES.values().remove(this);
    }
}
