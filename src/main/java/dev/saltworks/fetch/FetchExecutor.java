package dev.saltworks.fetch;

import dev.saltworks.connector.Throttle;
import dev.saltworks.staging.Parallel;
import java.time.Duration;

/** Where fragments are read. A run has one, so its streams share its connections and its rate. */
public interface FetchExecutor extends Parallel {
    /** A connection hands its fragment back after this. It bounds what a crash loses, and how stale a token or an estimate gets. */
    Duration ROUND_LENGTH = Duration.ofSeconds(30);

    /** How long stopped connections get to report what they have staged. */
    Duration STOP_GRACE = Duration.ofSeconds(3);

    /** The run's rate limit, and its clock. */
    Throttle throttle();

    Duration roundLength();

    /**
     * Takes fragments from the dispatcher and reports on them, for as long as {@link FragmentDispatcher#poll} says. That
     * must be called on this thread, at least every {@link RunClock#POLL_MILLIS}.
     */
    void read(FragmentDispatcher dispatcher);
}
