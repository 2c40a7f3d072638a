package dev.saltworks.connector;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The time and the sleep of a fetch, which tests replace. */
public interface RunClock {
    /** How often a sleeper checks whether the run is stopping. */
    long POLL_MILLIS = 100;

    RunClock SYSTEM = new RunClock() {
        @Override
        public double now() {
            return System.nanoTime() / 1e6;
        }

        @Override
        public void sleep(double millis) {
            LockSupport.parkNanos((long) (millis * 1e6));
        }
    };

    /** Milliseconds since some instant, never going back. */
    double now();

    void sleep(double millis);

    /** This clock, but every sleep, even of no time, throws {@link FetchSuspendedException} once the run is stopping. */
    default RunClock until(BooleanSupplier stopping) {
        RunClock base = this;
        return new RunClock() {
            @Override
            public double now() {
                return base.now();
            }

            @Override
            public void sleep(double millis) {
                double end = now() + millis;
                while (!stopping.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
                    double left = end - now();
                    if (left <= 0) {
                        return;
                    }
                    base.sleep(Math.min(left, POLL_MILLIS));
                }
                throw new FetchSuspendedException(FetchSuspendedException.Reason.STOPPED, "The run was stopped.");
            }
        };
    }
}
