package dev.saltworks.testing;

import dev.saltworks.connector.RunClock;

/** A clock that moves only when someone sleeps. */
public final class FakeClock implements RunClock {
    private double now;

    @Override
    public synchronized double now() {
        return now;
    }

    @Override
    public synchronized void sleep(double millis) {
        now += Math.max(0, millis);
    }
}
