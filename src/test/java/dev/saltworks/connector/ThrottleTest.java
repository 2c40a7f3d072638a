package dev.saltworks.connector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.testing.FakeClock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final FakeClock clock = new FakeClock();

    private double send(Throttle throttle) {
        throttle.enter();
        throttle.sending();
        throttle.leave();
        return clock.now();
    }

    @Test
    void requestsAreSpacedEvenlyAndAnIdleSpellEarnsNoBurst() {
        Throttle throttle = new Throttle(4, 10, 0, clock);
        assertEquals(List.of(0.0, 100.0, 200.0), List.of(send(throttle), send(throttle), send(throttle)));
        clock.sleep(5000);
        double first = send(throttle);
        assertEquals(100, send(throttle) - first, 5);
    }

    @Test
    void refusalsOfOneCrowdHalveTheConnectionsOnceAndPauseEveryone() {
        Throttle throttle = new Throttle(8, Double.POSITIVE_INFINITY, 0, clock);
        List<Throttle.Ticket> crowd = Stream.generate(throttle::enter).limit(8).toList();
        for (Throttle.Ticket ticket : crowd) {
            throttle.slowDown(ticket, 1000);
            throttle.leave();
        }
        assertEquals(4, throttle.usage().connections());
        assertEquals(1000, send(throttle));
    }

    @Test
    void aSingleConnectionThatIsRefusedLowersItsRate() {
        Throttle throttle = new Throttle(1, Double.POSITIVE_INFINITY, 0, clock);
        for (double expected : new double[] {20, 10, 5}) {
            throttle.slowDown(throttle.enter(), 0);
            throttle.leave();
            assertEquals(expected, throttle.usage().perSecond());
        }
    }
}
