package dev.saltworks.connector;

import dev.saltworks.settings.Setting;
import dev.saltworks.spec.RateLimit;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Makes one connection's requests: each within the rate limit, and retried with backoff. Every connector retries here. */
public final class RequestRunner {
    private static final double FIRST_BACKOFF = 500;
    private static final double MAX_BACKOFF = 30_000;

    private final Throttle throttle;
    private final RunClock clock;
    private int retryLimit = Integer.MAX_VALUE;
    private long requests;
    private long retries;
    private double lastEnded;
    private volatile double inFlightSince = Double.POSITIVE_INFINITY;

    public RequestRunner(Throttle throttle, RunClock clock) {
        this.throttle = throttle;
        this.clock = clock;
        this.lastEnded = throttle.lastEnded();
    }

    /** For the driver's own few requests, such as for a token or a list of files. */
    public static RequestRunner unlimited(RunClock clock) {
        return new RequestRunner(new Throttle(new RateLimit(1, Double.POSITIVE_INFINITY), 0, clock), clock);
    }

    /** Milliseconds to wait after some failures in a row: doubling, with jitter so that connections do not retry together. */
    public static double backoff(int failures) {
        return Math.min(MAX_BACKOFF, FIRST_BACKOFF * Math.pow(2, failures))
                * ThreadLocalRandom.current().nextDouble(0.5, 1);
    }

    /** As {@link #call(int, Duration, Supplier)}, for a request that is sent exactly once in each try. */
    public <T> T call(int maxRetries, Supplier<T> request) {
        return call(maxRetries, Duration.ZERO, () -> {
            sending();
            return request.get();
        });
    }

    /**
     * Tries a request until it throws no {@link RetryableException}. The request calls {@link #sending} itself.
     *
     * @param callInterval the least time since this connection's last try
     */
    public <T> T call(int maxRetries, Duration callInterval, Supplier<T> request) {
        for (int failures = 0; ; ) {
            clock.sleep(lastEnded + callInterval.toMillis() - clock.now());
            Throttle.Ticket ticket = throttle.enter(clock);
            inFlightSince = clock.now();
            double wait;
            try {
                return request.get();
            } catch (RetryableException e) {
                clock.sleep(0); // Throws if the run is stopping: a cancelled request has not failed.
                wait = e.askedWait > 0 ? e.askedWait + backoff(failures) / 10 : backoff(failures);
                if (e.tooMany) {
                    throttle.slowDown(ticket, wait);
                }
                // A 429 does not use up a retry while we can still lower the concurrency.
                failures += e.tooMany && ticket.allowed().connections() > 1 ? 0 : 1;
                if (failures > Math.min(maxRetries, retryLimit)) {
                    throw exhausted(e, failures);
                }
            } finally {
                inFlightSince = Double.POSITIVE_INFINITY;
                lastEnded = clock.now();
                throttle.leave();
            }
            retries++;
            clock.sleep(wait);
        }
    }

    private static RuntimeException exhausted(RetryableException last, int tries) {
        if (last.tooMany) {
            return new FetchSuspendedException(
                    FetchSuspendedException.Reason.THROTTLED, last.getMessage() + " Lower " + Setting.RATE + ".");
        }
        return new RequestFailedException(
                last.kind(),
                last.getMessage()
                        + (tries > 1
                                ? " It was tried " + tries + " times (" + Setting.RETRIES
                                        + "); run the job again when the source is well."
                                : ""));
    }

    /** To be called as each request goes onto the wire, redirects and an HTTP client's own repeats included. */
    public void sending() {
        throttle.sending(clock);
        requests++;
    }

    /** Holds the next requests to so many retries, whatever their connector allows. */
    public void limitRetries(int most) {
        retryLimit = most;
    }

    public RunClock clock() {
        return clock;
    }

    public long requests() {
        return requests;
    }

    public long retries() {
        return retries;
    }

    /** For how many milliseconds the present try has waited for the source; 0 if there is none. Any thread may ask. */
    public double inFlightFor() {
        return Math.max(0, clock.now() - inFlightSince);
    }
}
