package dev.saltworks.connector;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * One task's share of the run's connections and rate. A "too many requests" pauses the whole task and halves the
 * share; only the driver raises it again, between rounds.
 */
public final class Throttle {
    private static final double FIRST_INTERVAL = 50;
    private static final double MAX_INTERVAL = 5_000;

    /** Requests keep this much of their interval on the wire, even where a stall has let several fall due together. */
    private static final double SPACING = 0.96;

    private final RunClock clock;
    private final Object wire = new Object();
    private final LongAdder requests = new LongAdder();
    private final LongAdder retries = new LongAdder();
    private final Map<Thread, Double> enteredAt = new HashMap<>();
    private int connections;
    private double interval;
    private int inFlight;
    private int slowdowns;
    private double nextTurn;
    private double pausedUntil = Double.NEGATIVE_INFINITY;
    private double lastSent = Double.NEGATIVE_INFINITY;

    /**
     * The right to one request.
     *
     * @param slowdowns how often the share had been lowered when it was given
     * @param crowd how many requests the task could have in flight then
     */
    public record Ticket(int slowdowns, int crowd) {}

    /**
     * Starts a share.
     *
     * @param delay milliseconds before the first request, which keeps tasks and rounds from bunching
     */
    public Throttle(int connections, double perSecond, double delay, RunClock clock) {
        this.connections = connections;
        this.interval = 1000 / perSecond;
        this.clock = clock;
        this.nextTurn = clock.now() + delay;
    }

    /** For the driver's own few requests. */
    public static Throttle alone(RunClock clock) {
        return new Throttle(1, Double.POSITIVE_INFINITY, 0, clock);
    }

    public RunClock clock() {
        return clock;
    }

    /** Waits for a free connection and for its turn. Every ticket must be given back to {@link #leave}. */
    public Ticket enter() {
        while (true) {
            double wait;
            synchronized (this) {
                double now = clock.now();
                wait = Math.max(nextTurn, pausedUntil) - now;
                if (inFlight >= connections) {
                    awaitConnection();
                    wait = 0;
                } else if (wait <= 0) {
                    inFlight++;
                    enteredAt.put(Thread.currentThread(), now);
                    // A turn that is taken a little late does not put off the next.
                    nextTurn = Math.max(nextTurn, now - interval * (1 - SPACING)) + interval;
                    return new Ticket(slowdowns, connections);
                }
            }
            clock.sleep(wait);
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    private synchronized void awaitConnection() {
        try {
            wait(RunClock.POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public synchronized void leave() {
        inFlight--;
        enteredAt.remove(Thread.currentThread());
        notifyAll();
    }

    /** For how many milliseconds a thread's request has been in flight; 0 if it has none. */
    public synchronized double inFlightFor(Thread thread) {
        double now = clock.now();
        return now - enteredAt.getOrDefault(thread, now);
    }

    /** To be called as each request goes onto the wire, redirects and the HTTP client's own repeats included. */
    public void sending() {
        synchronized (wire) {
            clock.sleep(lastSent + interval() * SPACING - clock.now());
            lastSent = clock.now();
        }
        requests.increment();
    }

    public void retrying() {
        retries.increment();
    }

    /** The source said "too many". All the requests that were in flight together lower the share only once. */
    public synchronized void slowDown(Ticket ticket, double pauseMillis) {
        pausedUntil = Math.max(pausedUntil, clock.now() + pauseMillis);
        if (ticket.slowdowns() == slowdowns) {
            slowdowns++;
            if (connections > 1) {
                connections /= 2;
            } else {
                interval = Math.max(interval, Math.min(MAX_INTERVAL, Math.max(FIRST_INTERVAL, 2 * interval)));
            }
        }
    }

    private synchronized double interval() {
        return interval;
    }

    /** What was used, and what the share has come to. */
    public synchronized Usage usage() {
        return new Usage(
                requests.sum(),
                retries.sum(),
                slowdowns > 0,
                connections,
                1000 / interval,
                Math.max(0, pausedUntil - clock.now()));
    }

    /**
     * A task's account of a round.
     *
     * @param pauseLeft milliseconds of a {@code Retry-After} that have not passed yet
     */
    public record Usage(
            long requests, long retries, boolean slowed, int connections, double perSecond, double pauseLeft)
            implements Serializable {}
}
