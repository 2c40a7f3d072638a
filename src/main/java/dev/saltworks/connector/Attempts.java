package dev.saltworks.connector;

import dev.saltworks.settings.Setting;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Tries again what may go better the next time. */
public final class Attempts {
    private static final double FIRST_BACKOFF = 500;
    private static final double MAX_BACKOFF = 30_000;

    private Attempts() {}

    /** Milliseconds to wait after some failures in a row: doubling, with jitter so that connections do not march. */
    public static double backoff(int failures) {
        return Math.min(MAX_BACKOFF, FIRST_BACKOFF * Math.pow(2, failures))
                * ThreadLocalRandom.current().nextDouble(0.5, 1);
    }

    /** Makes one request within the throttle. Only a {@link RequestFailedException} is tried again. */
    public static <T> T repeat(Throttle throttle, int retries, Supplier<T> request) {
        for (int failures = 0; ; failures++) {
            throttle.enter();
            try {
                throttle.sending();
                return request.get();
            } catch (RequestFailedException e) {
                throttle.clock().sleep(0);
                if (failures >= retries) {
                    throw exhausted(e, failures + 1);
                }
            } finally {
                throttle.leave();
            }
            throttle.retrying();
            throttle.clock().sleep(backoff(failures));
        }
    }

    public static RequestFailedException exhausted(RequestFailedException last, int tries) {
        return new RequestFailedException(
                last.kind(),
                last.getMessage()
                        + (tries > 1
                                ? " It was tried " + tries + " times (" + Setting.RETRIES
                                        + "); run the job again when the source is well."
                                : ""));
    }
}
