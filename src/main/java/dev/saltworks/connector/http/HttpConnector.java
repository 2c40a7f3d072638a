package dev.saltworks.connector.http;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.connector.Attempts;
import dev.saltworks.connector.BodyReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.CredentialsProvider;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RunClock;
import dev.saltworks.connector.Throttle;
import dev.saltworks.job.Authentication;
import dev.saltworks.job.Job;
import dev.saltworks.job.Paging;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** An HTTP API. */
public final class HttpConnector implements Connector {
    private static final long serialVersionUID = 1L;

    private final Job job;
    private final boolean firstRun;
    private final HttpClients clients;
    private final BodyReader bodyReader;

    /**
     * Prepares on the driver.
     *
     * @param firstRun whether list parameters take their first value
     * @param files reads the key stores, which then travel with the source
     */
    public HttpConnector(Job job, boolean firstRun, Function<String, Optional<byte[]>> files, BodyReader bodyReader) {
        this.bodyReader = bodyReader;
        this.job = job;
        this.firstRun = firstRun;
        this.clients = HttpClients.of(job.network(), job.limits().timeout(), files);
    }

    @Override
    public CredentialsProvider credentialsProvider(
            Supplier<Map<String, String>> input, Function<String, StoragePath> files, RunClock clock) {
        OkHttpClient client = clients.get();
        TokenEndpoint endpoint = job.authentication() instanceof Authentication.OAuth2 oauth2
                ? new TokenEndpoint(oauth2, client, files, clock, job.limits().retries(), job.secrets())
                : null;
        return new HttpCredentialsProvider(job, input, endpoint, clock);
    }

    /** The request for a work unit's first page or, with rows, for their delivery. */
    RequestBuilder first(WorkUnit work, Credentials credentials, @Nullable List<Json> rows) {
        return new RequestBuilder(job, firstRun, credentials, work, Query.whole(work, job), Position.START, rows);
    }

    RequestSender exchange(Credentials credentials, Throttle throttle) {
        return new RequestSender(
                job,
                clients.get(),
                bodyReader,
                throttle,
                credentials.secrets(),
                job.limits().retries());
    }

    @Override
    public Json describe(WorkUnit work, Credentials credentials) {
        return first(work, credentials, null).describe();
    }

    @Override
    public Page peek(Credentials credentials, WorkUnit work, Consumer<String> complaint) {
        RequestBuilder requests = first(work, credentials, null);
        Reply reply = new RequestSender(
                        job,
                        clients.get(),
                        bodyReader.dry(),
                        Throttle.alone(RunClock.until(() -> false)),
                        credentials.secrets(),
                        0)
                .send(requests);
        Optional<Page> page = Optional.empty();
        try {
            page = new Paginator(job, bodyReader.expected(), credentials.secrets())
                    .page(reply, Position.START, requests::text);
        } catch (FailedException e) {
            complaint.accept(e.getMessage());
        }
        List<String> waiting = List.of("The source is not ready; a run would poll. It said " + reply.excerpt());
        return page.orElseGet(() -> new Page(
                reply.body(),
                null,
                null,
                Page.Status.SOUND,
                reply.headersByName(),
                requests::text,
                job.paging().style() == Paging.Style.POLLING ? waiting : List.of()));
    }

    @Override
    public PageReader open(Credentials credentials, Throttle throttle) {
        RequestSender exchange = exchange(credentials, throttle);
        Paginator paginator = new Paginator(job, bodyReader.expected(), credentials.secrets());
        return new PageReader() {
            @Override
            public Page read(WorkUnit work, Query query, Position at) {
                RequestBuilder requests = new RequestBuilder(job, firstRun, credentials, work, query, at, null);
                if (at.isScroll() && at.repeated()) {
                    throw new RequestFailedException(
                            RequestFailedException.Kind.PLACE_LOST, "An earlier attempt may have moved the scroll on.");
                }
                RunClock clock = throttle.clock();
                double began = clock.now();
                for (int polls = 0; ; polls++) {
                    Reply reply = exchange.send(requests);
                    Optional<Page> page = Optional.empty();
                    try {
                        page = paginator.page(reply, exchange.resent() ? at.asRepeated() : at, requests::text);
                    } finally {
                        if (page.isEmpty()) {
                            reply.body().close();
                        }
                    }
                    if (page.isPresent()) {
                        return page.get();
                    }
                    if (clock.now() - began > job.limits().maxWait().toMillis()) {
                        throw new RequestFailedException(
                                RequestFailedException.Kind.UNAVAILABLE,
                                reply.request() + " was not ready"
                                        + " after " + job.limits().maxWait().toSeconds() + " s; it last said "
                                        + reply.excerpt() + ". Raise ms.wait.timeout.seconds, or check the condition in"
                                        + " ms.session.key.field.");
                    }
                    if (job.limits().callInterval().isZero()) {
                        clock.sleep(Attempts.backoff(polls));
                    }
                }
            }

            @Override
            public String describe(WorkUnit work, Query query, Position at) {
                RequestBuilder requests = new RequestBuilder(job, firstRun, credentials, work, query, at, null);
                return requests.label(requests.first());
            }

            @Override
            public void cancel() {
                exchange.cancel();
            }
        };
    }
}
