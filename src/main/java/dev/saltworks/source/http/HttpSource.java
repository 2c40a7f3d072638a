package dev.saltworks.source.http;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.job.Authentication;
import dev.saltworks.job.Job;
import dev.saltworks.job.Paging;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.WorkUnit;
import dev.saltworks.source.Attempts;
import dev.saltworks.source.Grant;
import dev.saltworks.source.Intake;
import dev.saltworks.source.Keyring;
import dev.saltworks.source.Page;
import dev.saltworks.source.RequestFailure;
import dev.saltworks.source.Source;
import dev.saltworks.source.Throttle;
import dev.saltworks.source.Waiter;
import dev.saltworks.store.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** An HTTP API. */
public final class HttpSource implements Source {
    private static final long serialVersionUID = 1L;

    private final Job job;
    private final boolean firstRun;
    private final Clients clients;
    private final Intake intake;

    /**
     * Prepares on the driver.
     *
     * @param firstRun whether list parameters take their first value
     * @param files reads the key stores, which then travel with the source
     */
    public HttpSource(Job job, boolean firstRun, Function<String, Optional<byte[]>> files, Intake intake) {
        this.intake = intake;
        this.job = job;
        this.firstRun = firstRun;
        this.clients = Clients.of(job.network(), job.limits().timeout(), files);
    }

    @Override
    public Keyring keyring(Supplier<Map<String, String>> input, Function<String, Place> files, Waiter waiter) {
        OkHttpClient client = clients.get();
        TokenEndpoint endpoint = job.authentication() instanceof Authentication.OAuth2 oauth2
                ? new TokenEndpoint(oauth2, client, files, waiter, job.limits().retries(), job.secrets())
                : null;
        return new HttpKeyring(job, input, endpoint, waiter);
    }

    /** The request for a work unit's first page or, with rows, for their delivery. */
    Requests first(WorkUnit work, Grant grant, @Nullable List<Json> rows) {
        return new Requests(job, firstRun, grant, work, Query.whole(work, job), Position.START, rows);
    }

    Exchange exchange(Grant grant, Throttle throttle) {
        return new Exchange(
                job,
                clients.get(),
                intake,
                throttle,
                grant.secrets(),
                job.limits().retries());
    }

    @Override
    public Json describe(WorkUnit work, Grant grant) {
        return first(work, grant, null).describe();
    }

    @Override
    public Page peek(Grant grant, WorkUnit work, Consumer<String> complaint) {
        Requests requests = first(work, grant, null);
        Reply reply = new Exchange(
                        job, clients.get(), intake.dry(), Throttle.alone(Waiter.until(() -> false)), grant.secrets(), 0)
                .send(requests);
        Optional<Page> page = Optional.empty();
        try {
            page = new Pager(job, intake.expected(), grant.secrets()).page(reply, Position.START, requests::text);
        } catch (FailedException e) {
            complaint.accept(e.getMessage());
        }
        List<String> waiting = List.of("The source is not ready; a run would poll. It said " + reply.excerpt());
        return page.orElseGet(() -> new Page(
                reply.body(),
                null,
                null,
                Page.Standing.SOUND,
                reply.headersByName(),
                requests::text,
                job.paging().style() == Paging.Style.POLLING ? waiting : List.of()));
    }

    @Override
    public PageReader open(Grant grant, Throttle throttle) {
        Exchange exchange = exchange(grant, throttle);
        Pager pager = new Pager(job, intake.expected(), grant.secrets());
        return new PageReader() {
            @Override
            public Page read(WorkUnit work, Query query, Position at) {
                Requests requests = new Requests(job, firstRun, grant, work, query, at, null);
                if (at.isScroll() && at.repeated()) {
                    throw new RequestFailure(
                            RequestFailure.Kind.PLACE_LOST, "An earlier attempt may have moved the scroll on.");
                }
                Waiter waiter = throttle.waiter();
                double began = waiter.now();
                for (int polls = 0; ; polls++) {
                    Reply reply = exchange.send(requests);
                    Optional<Page> page = Optional.empty();
                    try {
                        page = pager.page(reply, exchange.resent() ? at.asRepeated() : at, requests::text);
                    } finally {
                        if (page.isEmpty()) {
                            reply.body().close();
                        }
                    }
                    if (page.isPresent()) {
                        return page.get();
                    }
                    if (waiter.now() - began > job.limits().longestWait().toMillis()) {
                        throw new RequestFailure(
                                RequestFailure.Kind.UNAVAILABLE,
                                reply.request() + " was not ready"
                                        + " after " + job.limits().longestWait().toSeconds() + " s; it last said "
                                        + reply.excerpt() + ". Raise ms.wait.timeout.seconds, or check the condition in"
                                        + " ms.session.key.field.");
                    }
                    if (job.limits().callInterval().isZero()) {
                        waiter.sleep(Attempts.backoff(polls));
                    }
                }
            }

            @Override
            public String describe(WorkUnit work, Query query, Position at) {
                Requests requests = new Requests(job, firstRun, grant, work, query, at, null);
                return requests.label(requests.first());
            }

            @Override
            public void cancel() {
                exchange.cancel();
            }
        };
    }
}
