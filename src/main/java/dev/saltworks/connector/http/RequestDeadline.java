package dev.saltworks.connector.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import okhttp3.Interceptor;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.AsyncTimeout;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;

/**
 * Times out a response that trickles in too slowly for the read timeout to notice. The headers must come within one
 * period, and each period of waiting for the body must bring a minimum of bytes, so a download of any size can finish.
 */
record RequestDeadline(Duration period) implements Interceptor {
    /** A twentieth of a dial-up modem's speed. */
    private static final long MIN_BYTES_PER_SECOND = 256;

    static final class MissedException extends InterruptedIOException {
        private static final long serialVersionUID = 1L;

        MissedException(String message) {
            super(message);
        }
    }

    @Override
    public Response intercept(Chain chain) throws IOException {
        Response response = headers(chain);
        ResponseBody body = response.body();
        return response.newBuilder()
                .body(ResponseBody.create(
                        Okio.buffer(new PacedSource(body.source())), body.contentType(), body.contentLength()))
                .build();
    }

    private Response headers(Chain chain) throws IOException {
        RequestBody upload = chain.request().body();
        Duration allowed = period.plusSeconds(upload == null ? 0 : upload.contentLength() / MIN_BYTES_PER_SECOND);
        AsyncTimeout watchdog = new AsyncTimeout() {
            @Override
            protected void timedOut() {
                chain.call().cancel();
            }
        };
        watchdog.timeout(allowed.toMillis(), TimeUnit.MILLISECONDS);
        watchdog.enter();
        try {
            return chain.proceed(chain.request());
        } catch (IOException e) {
            throw watchdog.exit()
                    ? new MissedException("its response's headers were not whole after " + seconds(allowed))
                    : e;
        } finally {
            watchdog.exit();
        }
    }

    private static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }

    /** Counts only the time spent waiting for the server, and not that spent on its records. */
    private final class PacedSource extends ForwardingSource {
        private long bytes;
        private long waited;

        PacedSource(okio.Source body) {
            super(body);
        }

        @Override
        public long read(Buffer sink, long wanted) throws IOException {
            long began = System.nanoTime();
            long count = super.read(sink, wanted);
            waited += System.nanoTime() - began;
            bytes += count;
            if (bytes * 1000 >= period.toMillis() * MIN_BYTES_PER_SECOND) {
                bytes = 0;
                waited = 0;
            } else if (count >= 0 && waited > period.toNanos()) {
                throw new MissedException("its response brought only " + bytes + " bytes in " + seconds(period));
            }
            return count;
        }
    }
}
