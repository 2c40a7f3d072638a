package dev.saltworks.connector.http;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.connector.BodyReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.CredentialsProvider;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.Paging;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RequestRunner;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.connector.RunClock;
import dev.saltworks.format.Overflow;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.WorkUnit;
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

    private final StreamSpec spec;
    private final boolean firstRun;
    private final HttpClients clients;
    private final BodyReader bodyReader;

    /** The key stores are read here, and travel with the connector. */
    HttpConnector(ConnectorFactory.Context context) {
        this.bodyReader = context.bodyReader();
        this.spec = context.spec();
        this.firstRun = context.firstRun();
        this.clients = HttpClients.of(
                HttpOptions.of(spec).network(),
                spec.limits().timeout(),
                path -> context.files().apply(path).read());
    }

    @Override
    public CredentialsProvider credentialsProvider(
            Supplier<Map<String, String>> input, Function<String, StoragePath> files, RunClock clock) {
        OkHttpClient client = clients.get();
        TokenEndpoint endpoint = HttpOptions.of(spec).authentication() instanceof Authentication.OAuth2 oauth2
                ? new TokenEndpoint(oauth2, client, files, clock, spec.limits().retries(), spec.secrets())
                : null;
        return new HttpCredentialsProvider(spec, input, endpoint, clock);
    }

    /** The request for a work unit's first page or, with rows, for their delivery. */
    RequestBuilder first(WorkUnit work, Credentials credentials, RequestBuilder.@Nullable Payload payload) {
        return new RequestBuilder(
                new RequestVariables(spec, firstRun, credentials, work, Query.whole(work, spec), Position.START),
                payload);
    }

    RequestSender sender(Credentials credentials, RequestRunner runner, Overflow.Factory overflows, boolean isEgress) {
        return new RequestSender(
                spec,
                clients.get(),
                bodyReader.overflowingTo(overflows),
                runner,
                credentials.secrets(),
                spec.limits().retries(),
                isEgress);
    }

    @Override
    public Json describe(WorkUnit work, Credentials credentials) {
        return first(work, credentials, null).describe();
    }

    @Override
    public Page peek(Credentials credentials, WorkUnit work, Consumer<String> onError) {
        RequestBuilder requests = first(work, credentials, null);
        Reply reply = new RequestSender(
                        spec,
                        clients.get(),
                        bodyReader.dry(),
                        RequestRunner.unlimited(RunClock.SYSTEM),
                        credentials.secrets(),
                        0,
                        false)
                .send(requests);
        Optional<Page> page = Optional.empty();
        try {
            page = new Paginator(spec, bodyReader.expected(), credentials.secrets())
                    .page(reply, Position.START, requests::text);
        } catch (FailedException e) {
            onError.accept(e.getMessage());
        }
        List<String> waiting = List.of("The source is not ready; a run would poll. It said " + reply.excerpt());
        return page.orElseGet(() -> new Page(
                reply.body(),
                null,
                null,
                Page.Status.SOUND,
                reply.headersByName(),
                requests::text,
                HttpOptions.of(spec).paging().style() == Paging.Style.POLLING ? waiting : List.of()));
    }

    @Override
    public PageReader open(Credentials credentials, RequestRunner runner, Overflow.Factory overflows) {
        RequestSender sender = sender(credentials, runner, overflows, false);
        Paginator paginator = new Paginator(spec, bodyReader.expected(), credentials.secrets());
        return new PageReader() {
            private RequestBuilder request(WorkUnit work, Query query, Position at) {
                return new RequestBuilder(new RequestVariables(spec, firstRun, credentials, work, query, at), null);
            }

            @Override
            public Page read(WorkUnit work, Query query, Position at) {
                RequestBuilder requests = request(work, query, at);
                if (at.isScroll() && at.repeated()) {
                    throw new RequestFailedException(
                            RequestFailedException.Kind.CURSOR_LOST,
                            "An earlier attempt may have moved the scroll on.");
                }
                RunClock clock = runner.clock();
                double began = clock.now();
                for (int polls = 0; ; polls++) {
                    Reply reply = sender.send(requests);
                    Optional<Page> page = Optional.empty();
                    try {
                        page = paginator.page(reply, sender.resent() ? at.asRepeated() : at, requests::text);
                    } finally {
                        if (page.isEmpty()) {
                            reply.body().close();
                        }
                    }
                    if (page.isPresent()) {
                        return page.get();
                    }
                    if (clock.now() - began > spec.limits().maxWait().toMillis()) {
                        throw new RequestFailedException(
                                RequestFailedException.Kind.UNAVAILABLE,
                                reply.request() + " was not ready"
                                        + " after " + spec.limits().maxWait().toSeconds() + " s; it last said "
                                        + reply.excerpt() + ". Raise " + Setting.MAX_WAIT
                                        + ", or check the condition in"
                                        + " " + Setting.CURSOR + ".");
                    }
                    if (spec.limits().callInterval().isZero()) {
                        clock.sleep(RequestRunner.backoff(polls));
                    }
                }
            }

            @Override
            public String describe(WorkUnit work, Query query, Position at) {
                RequestBuilder requests = request(work, query, at);
                return requests.label(requests.first());
            }

            @Override
            public void cancel() {
                sender.cancel();
            }
        };
    }

    String forUser(String message) {
        return spec.forUser(message);
    }
}
