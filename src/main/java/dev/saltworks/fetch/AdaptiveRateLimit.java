package dev.saltworks.fetch;

import dev.saltworks.connector.Throttle;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.RateLimit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The connections and the rate of the whole run: lowered when the source says "too many", and raised again slowly. */
final class AdaptiveRateLimit {
    private static final double RECOVERY = 1.5;

    /** A round that is shorter than this proves nothing about what the source will take. */
    private static final Duration PROOF = Duration.ofSeconds(10);

    private final RateLimit limits;
    private final Duration callInterval;
    private int connections;
    private double perSecond;
    private double delay;
    private long requests;
    private long retries;
    private boolean everSlowed;

    AdaptiveRateLimit(RateLimit limits, Duration callInterval) {
        this.callInterval = callInterval;
        this.limits = limits;
        this.connections = limits.connections();
        this.perSecond = limits.perSecond();
    }

    void account(List<Throttle.Usage> tasks, Duration took) {
        requests += tasks.stream().mapToLong(Throttle.Usage::requests).sum();
        retries += tasks.stream().mapToLong(Throttle.Usage::retries).sum();
        if (tasks.stream().anyMatch(Throttle.Usage::slowed)) {
            everSlowed = true;
            int left = tasks.stream().mapToInt(Throttle.Usage::connections).sum();
            // Tasks that are down to one connection each can give up no more by themselves.
            connections = left < connections ? left : Math.max(1, connections / 2);
            perSecond = Math.min(
                    perSecond,
                    tasks.stream().mapToDouble(Throttle.Usage::perSecond).sum());
        } else if (took.compareTo(PROOF) > 0) {
            connections = Math.min(limits.connections(), (int) Math.ceil(connections * RECOVERY));
            perSecond = Math.min(limits.perSecond(), perSecond * RECOVERY);
        }
        double pause =
                tasks.stream().mapToDouble(Throttle.Usage::pauseLeft).max().orElse(0);
        delay = Math.max(Math.max(pause, 1000 / perSecond), (double) callInterval.toMillis());
    }

    /** Puts the next round off by so many milliseconds, if it is not put off further. */
    void waitAtLeast(double millis) {
        delay = Math.max(delay, millis);
    }

    int connections() {
        return connections;
    }

    double perSecond() {
        return perSecond;
    }

    /** Milliseconds from the last round's end to the next request. */
    double delay() {
        return delay;
    }

    long requests() {
        return requests;
    }

    long retries() {
        return retries;
    }

    Optional<String> warning() {
        return everSlowed
                ? Optional.of("The source said \"too many requests\", and the run slowed down. A lower "
                        + (limits.connections() > 1 ? Setting.CONNECTIONS + " or " : "")
                        + Setting.RATE + " spares it the refusals.")
                : Optional.empty();
    }
}
