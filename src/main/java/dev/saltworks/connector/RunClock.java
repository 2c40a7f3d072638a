package dev.saltworks.connector;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The clock and the sleep, so that tests need neither. */
public interface RunClock {
    /** How often a sleeper looks whether the run is ending. */
    long POLL_MILLIS = 100;

    /** Milliseconds since some instant, never going back. */
    double now();

    /**
     * Sleeps.
     *
     * @throws FetchSuspendedException if the run is ending, even for no time at all
     */
    void sleep(double millis);

    static RunClock until(BooleanSupplier stopping) {
        return new RunClock() {
            @Override
            public double now() {
                return System.nanoTime() / 1e6;
            }

            @Override
            public void sleep(double millis) {
                double end = now() + millis;
                while (!stopping.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
                    double left = end - now();
                    if (left <= 0) {
                        return;
                    }
                    LockSupport.parkNanos((long) (Math.min(left, POLL_MILLIS) * 1e6));
                }
                throw new FetchSuspendedException(FetchSuspendedException.Reason.STOPPED, "The run was stopped.");
            }
        };
    }
}
