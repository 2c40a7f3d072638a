package dev.saltworks.connector;

import dev.saltworks.spec.RateLimit;
import java.io.Serializable;
import java.time.Duration;

/**
 * Holds requests to a {@link RateLimit}. A "too many requests" pauses all of them and halves the connections, or the
 * rate once there is only one connection. Both recover over time if no further one comes.
 *
 * <p>A run's streams share one throttle. A Spark task has its own for its share of the limit, and the driver merges its
 * outcome with {@link #merge}.
 */
public final class Throttle {
    private static final double FIRST_INTERVAL = 50;
    private static final double MAX_INTERVAL = 5_000;

    /** The share of the interval that always separates two requests, even in a burst after a stall. */
    private static final double MIN_SPACING = 0.96;

    /** After each such period without a 429, connections and rate rise by {@link #RECOVERY_FACTOR}. */
    private static final double RECOVERY_MILLIS = 15_000;

    private static final double RECOVERY_FACTOR = 1.5;

    private final RateLimit limit;
    private final RunClock clock;
    private final Object sendLock = new Object();
    private int connections;
    private double interval;
    private int inFlight;
    private int slowdowns;
    private double recoveryStart;
    private double nextTurn;
    private double pausedUntil = Double.NEGATIVE_INFINITY;
    private double lastSent = Double.NEGATIVE_INFINITY;
    private double lastEnded = Double.NEGATIVE_INFINITY;

    /**
     * The throttle as it stood when a request or a task began.
     *
     * @param slowdowns how often it had been lowered
     */
    public record Ticket(int slowdowns, RateLimit allowed) {}

    /**
     * How a task's throttle ended.
     *
     * @param pauseLeft milliseconds of a {@code Retry-After} that have not passed yet
     */
    public record Outcome(RateLimit given, RateLimit left, boolean slowed, double pauseLeft) implements Serializable {}

    /** The first request waits for {@code delay} milliseconds. */
    public Throttle(RateLimit limit, double delay, RunClock clock) {
        this.limit = limit;
        this.clock = clock;
        this.connections = limit.connections();
        this.interval = 1000 / limit.perSecond();
        this.nextTurn = clock.now() + delay;
    }

    public RunClock clock() {
        return clock;
    }

    public RateLimit limit() {
        return limit;
    }

    public synchronized Ticket current() {
        if (slowdowns > 0 && clock.now() - recoveryStart > RECOVERY_MILLIS) {
            recoveryStart = clock.now();
            connections = Math.min(limit.connections(), (int) Math.ceil(connections * RECOVERY_FACTOR));
            interval = Math.max(1000 / limit.perSecond(), interval / RECOVERY_FACTOR);
        }
        return new Ticket(slowdowns, new RateLimit(connections, 1000 / interval));
    }

    /** Waits on the caller's clock for a free connection and for its turn. {@link #leave} must follow. */
    Ticket enter(RunClock caller) {
        while (true) {
            double wait;
            synchronized (this) {
                Ticket ticket = current();
                double now = clock.now();
                wait = Math.max(nextTurn, pausedUntil) - now;
                if (inFlight >= connections) {
                    awaitConnection();
                    wait = 0;
                } else if (wait <= 0) {
                    inFlight++;
                    // A turn that is taken a little late does not delay the next.
                    nextTurn = Math.max(nextTurn, now - interval * (1 - MIN_SPACING)) + interval;
                    return ticket;
                }
            }
            caller.sleep(wait);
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

    synchronized void leave() {
        inFlight--;
        lastEnded = clock.now();
        notifyAll();
    }

    synchronized double lastEnded() {
        return lastEnded;
    }

    void sending(RunClock caller) {
        synchronized (sendLock) {
            caller.sleep(lastSent + MIN_SPACING * 1000 / current().allowed().perSecond() - clock.now());
            lastSent = clock.now();
        }
    }

    /** Handles a "too many requests". Requests that were in flight together lower the limit only once. */
    synchronized void slowDown(Ticket ticket, double pauseMillis) {
        pausedUntil = Math.max(pausedUntil, clock.now() + pauseMillis);
        recoveryStart = pausedUntil;
        if (ticket.slowdowns() == slowdowns) {
            slowdowns++;
            if (connections > 1) {
                connections /= 2;
            } else {
                interval = Math.max(interval, Math.min(MAX_INTERVAL, Math.max(FIRST_INTERVAL, 2 * interval)));
            }
        }
    }

    public synchronized Outcome outcome() {
        return new Outcome(limit, current().allowed(), slowdowns > 0, Math.max(0, pausedUntil - clock.now()));
    }

    /** Applies a task's slowdown to the whole run. The ticket is the one that the task began with. */
    public synchronized void merge(Ticket ticket, Outcome task) {
        lastEnded = clock.now();
        if (task.slowed()) {
            slowDown(ticket, task.pauseLeft());
            double shares =
                    (double) ticket.allowed().connections() / task.given().connections();
            connections = Math.min(connections, (int) (task.left().connections() * shares));
            interval = Math.max(interval, 1000 / (task.left().perSecond() * shares));
        }
    }

    /** Milliseconds that a new task must wait, so that its first request keeps its distance from the last one. */
    public synchronized double delay(Duration callInterval) {
        double distance = Math.max(interval, (double) callInterval.toMillis());
        return Math.max(0, Math.max(pausedUntil, lastEnded + distance) - clock.now());
    }
}
