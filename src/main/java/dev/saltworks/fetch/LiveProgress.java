package dev.saltworks.fetch;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * A line between the driver and the tasks that share its JVM, for progress and for a prompt stop. A task in another JVM
 * gets one that leads nowhere: its progress shows when the round ends, and it is stopped by cancelling the Spark job.
 */
final class LiveProgress implements AutoCloseable {
    private static final Map<String, LiveProgress> RUNS = new ConcurrentHashMap<>();

    final LongAdder rows = new LongAdder();
    final LongAdder pages = new LongAdder();

    /** By task, the slow request that it is waiting for. */
    final Map<Integer, String> waiting = new ConcurrentHashMap<>();

    volatile boolean stopping;

    static LiveProgress open(String runId) {
        return RUNS.computeIfAbsent(runId, id -> new LiveProgress());
    }

    static LiveProgress of(String runId) {
        return RUNS.getOrDefault(runId, new LiveProgress());
    }

    @Override
    public void close() {
        RUNS.values().remove(this);
    }
}
