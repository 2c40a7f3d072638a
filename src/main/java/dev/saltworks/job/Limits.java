package dev.saltworks.job;

import java.io.Serializable;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How hard and how patiently the source is asked.
 *
 * @param perSecond requests a second over the whole cluster; infinite for no limit
 * @param timeout the longest silence of a connection
 * @param callInterval the least time between two requests on one connection
 * @param longestWait for a report to be ready, or for a {@code Retry-After}
 * @param pacing between the starts of two work units
 * @param leastRecords of each work unit
 * @param splits whether huge units are cut up for speed
 */
public record Limits(
        int connections,
        double perSecond,
        int retries,
        Duration timeout,
        Duration callInterval,
        Duration maxWait,
        Duration pacing,
        long minRecords,
        boolean splits)
        implements Serializable {
    private static final Pattern RATE =
            Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)\\s*/\\s*(\\d{1,6})?\\s*(s|sec|second|m|min|minute|h|hour|d|day)s?");
    private static final int MAX_CONNECTIONS = 10_000;
    private static final int DAY_SECONDS = 86_400;

    static Limits read(Settings settings) {
        long threads = settings.get(Key.THREAD_POOL).whole(8, 1, MAX_CONNECTIONS);
        Setting timeout = settings.get(Key.TIMEOUT).isSet()
                ? settings.get(Key.TIMEOUT)
                : settings.get(Key.SSL).get("socketTimeoutSeconds");
        return new Limits(
                (int) settings.get(Key.CONNECTIONS).whole(threads, 1, MAX_CONNECTIONS),
                rate(settings.get(Key.RATE_LIMIT)),
                (int) settings.get(Key.RETRIES).whole(5, 0, 1000),
                seconds(timeout, 60),
                Duration.ofMillis(settings.get(Key.CALL_INTERVAL).whole(0, 0, DAY_SECONDS * 1000L)),
                seconds(settings.get(Key.WAIT_TIMEOUT), 600),
                seconds(settings.get(Key.PACING), 0),
                settings.get(Key.MIN_RECORDS).whole(0, 0, Long.MAX_VALUE),
                settings.get(Key.SKEW).word("auto", "auto", "off").equals("auto"));
    }

    static Duration seconds(Setting seconds, double fallback) {
        return Duration.ofMillis(Math.round(seconds.number(fallback, 0, DAY_SECONDS) * 1000));
    }

    private static double rate(Setting limit) {
        Matcher rate = RATE.matcher(limit.text(""));
        if (!rate.matches() || Double.parseDouble(rate.group(1)) == 0) {
            if (limit.isSet()) {
                limit.fault(limit.value() + " is not a rate. Write it as 100/s, 600/min or 1000/h.");
            }
            return Double.POSITIVE_INFINITY;
        }
        int unit = switch (Character.toLowerCase(rate.group(3).charAt(0))) {
            case 's' -> 1;
            case 'm' -> 60;
            case 'h' -> 3600;
            default -> DAY_SECONDS;
        };
        double units = rate.group(2) == null ? 1 : Math.max(1, Integer.parseInt(rate.group(2)));
        return Double.parseDouble(rate.group(1)) / (unit * units);
    }
}
