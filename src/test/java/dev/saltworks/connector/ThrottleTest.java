package dev.saltworks.connector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.spec.RateLimit;
import dev.saltworks.testing.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final FakeClock clock = new FakeClock();

    private Throttle throttle(int connections, double perSecond) {
        return new Throttle(new RateLimit(connections, perSecond), 0, clock);
    }

    private double send(Throttle throttle) {
        return new RequestRunner(throttle, clock).call(0, clock::now);
    }

    @Test
    void requestsAreSpacedEvenlyWithNoBurstAfterIdleTime() {
        Throttle throttle = throttle(4, 10);
        assertEquals(List.of(0.0, 100.0, 200.0), List.of(send(throttle), send(throttle), send(throttle)));
        clock.sleep(5000);
        double first = send(throttle);
        assertEquals(100, send(throttle) - first, 5);
    }

    @Test
    void requestsThatAreRefusedTogetherHalveTheConnectionsOnceAndPauseEveryone() {
        Throttle throttle = throttle(8, Double.POSITIVE_INFINITY);
        for (Throttle.Ticket ticket :
                Stream.generate(() -> throttle.enter(clock)).limit(8).toList()) {
            throttle.slowDown(ticket, 1000);
            throttle.leave();
        }
        assertEquals(4, throttle.current().allowed().connections());
        assertEquals(1000, send(throttle));
    }

    @Test
    void theConnectionsComeBackWhileNothingIsRefused() {
        Throttle throttle = throttle(8, Double.POSITIVE_INFINITY);
        throttle.slowDown(throttle.current(), 60_000);
        List<Integer> connections = new ArrayList<>();
        for (int seconds : new int[] {60, 16, 16, 16}) {
            clock.sleep(seconds * 1000.0);
            connections.add(throttle.current().allowed().connections());
        }
        assertEquals(List.of(4, 6, 8, 8), connections);
    }

    @Test
    void aSingleConnectionThatIsRefusedLowersItsRate() {
        Throttle throttle = throttle(1, Double.POSITIVE_INFINITY);
        for (double expected : new double[] {20, 10, 5}) {
            throttle.slowDown(throttle.current(), 0);
            assertEquals(expected, throttle.current().allowed().perSecond());
        }
    }

    @Test
    void aTasksSlowdownAppliesToTheWholeRun() {
        Throttle run = throttle(16, Double.POSITIVE_INFINITY);
        Throttle.Ticket ticket = run.current();
        Throttle task = throttle(8, Double.POSITIVE_INFINITY);
        task.slowDown(task.current(), 0);
        task.slowDown(task.current(), 700);
        run.merge(ticket, task.outcome());
        run.merge(ticket, task.outcome());
        assertEquals(List.of(4, 700.0), List.of(run.current().allowed().connections(), run.delay(Duration.ZERO)));
    }
}
