package dev.saltworks.connector;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;

/**
 * Lets only as many connections parse or stage a page at once as there are cores. With all of them runnable, Java's
 * compiler gets no time, and the same work takes over twice as long.
 */
public final class ProcessorPermit {
    private static final Semaphore FREE = new Semaphore(Runtime.getRuntime().availableProcessors());

    /** The work then goes ahead without one, so that a holder who waits for something else holds nobody up. */
    private static final long PATIENCE_MILLIS = 1_000;

    private ProcessorPermit() {}

    /** Does work that does not wait for the source. */
    public static <T> T with(IOSupplier<T> work) throws IOException {
        boolean held = false;
        try {
            held = FREE.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        try {
            return work.get();
        } finally {
            FREE.release(held ? 1 : 0);
        }
    }
}
