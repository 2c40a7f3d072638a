package dev.saltworks.config.dil;

import dev.saltworks.input.ConfigValue;
import dev.saltworks.spec.Limits;
import dev.saltworks.spec.RateLimit;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the connections, the rate, the retries and the timeouts. */
final class LimitsReader {
    private static final Pattern RATE =
            Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)\\s*/\\s*(\\d{1,6})?\\s*(s|sec|second|m|min|minute|h|hour|d|day)s?");
    private static final int MAX_CONNECTIONS = 10_000;
    private static final int DAY_SECONDS = 86_400;

    private LimitsReader() {}

    static RateLimit rateLimit(JobProperties settings) {
        long threads = settings.get(Property.THREAD_POOL).whole(8, 1, MAX_CONNECTIONS);
        return new RateLimit(
                (int) settings.get(Property.CONNECTIONS).whole(threads, 1, MAX_CONNECTIONS),
                rate(settings.get(Property.RATE_LIMIT)));
    }

    static Limits read(JobProperties settings) {
        ConfigValue timeout = settings.get(Property.TIMEOUT).isSet()
                ? settings.get(Property.TIMEOUT)
                : settings.get(Property.SSL).get("socketTimeoutSeconds");
        return new Limits(
                (int) settings.get(Property.RETRIES).whole(5, 0, 1000),
                seconds(timeout, 60),
                Duration.ofMillis(settings.get(Property.CALL_INTERVAL).whole(0, 0, DAY_SECONDS * 1000L)),
                seconds(settings.get(Property.WAIT_TIMEOUT), 600),
                seconds(settings.get(Property.PACING), 0),
                settings.get(Property.MIN_RECORDS).whole(0, 0, Long.MAX_VALUE),
                settings.get(Property.SKEW).word("auto", "auto", "off").equals("auto"));
    }

    static Duration seconds(ConfigValue seconds, double fallback) {
        return Duration.ofMillis(Math.round(seconds.number(fallback, 0, DAY_SECONDS) * 1000));
    }

    private static double rate(ConfigValue limit) {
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
