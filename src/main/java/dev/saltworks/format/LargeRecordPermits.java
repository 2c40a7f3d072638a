package dev.saltworks.format;

import java.util.ArrayList;
import java.util.List;

/**
 * Limits how many of a JVM's threads hold large records at once, according to its heap. The others wait, with their
 * connections open.
 */
final class LargeRecordPermits {
    private static final long PERMITS = Math.max(1, Runtime.getRuntime().maxMemory() / (768 << 20));
    private static final long RECHECK_MILLIS = 1_000;

    /** Each thread once for every body that it holds. */
    private static final List<Thread> HOLDERS = new ArrayList<>();

    private LargeRecordPermits() {}

    /** Waits for a permit, unless this thread has one, and returns the action that releases it. */
    static Runnable take() {
        Thread thread = Thread.currentThread();
        synchronized (HOLDERS) {
            while (!HOLDERS.contains(thread)
                    && !thread.isInterrupted()
                    && HOLDERS.stream().distinct().count() >= PERMITS) {
                try {
                    HOLDERS.wait(RECHECK_MILLIS);
                } catch (InterruptedException e) {
                    thread.interrupt();
                }
                HOLDERS.removeIf(holder -> !holder.isAlive());
            }
            HOLDERS.add(thread);
        }
        return () -> {
            synchronized (HOLDERS) {
                HOLDERS.remove(thread);
                HOLDERS.notifyAll();
            }
        };
    }
}
