package dev.saltworks.connector.http;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.connector.NotReadyException;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.Paging;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.format.Body;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.settings.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** Orders a report, polls it, and has its files downloaded. Between two polls it holds no connection: all that it knows is in the position. */
record ReportRequests(
        ReportSpec report, RequestSender creates, @Nullable RequestSender polls) {
    /**
     * The report's next page.
     *
     * @throws NotReadyException after ordering it, and for as long as it is being made
     */
    Page read(RequestVariables variables, Paginator paginator, Function<RequestVariables, Page> download) {
        Position.Report progress = variables.at().report();
        if (progress != null && progress.ready()) {
            return download(variables, progress, download);
        }
        ReportSpec.Poll poll = progress == null ? null : report.poll();
        Reply reply = poll == null
                ? creates.send(new RequestBuilder(variables, report.create().request(), null))
                : requireNonNull(polls)
                        .send(new RequestBuilder(variables, poll.step().request(), null));
        if (reply.action() != ResponseRule.Action.ACCEPT) {
            return withoutRows(reply, paginator);
        }
        reply.body().close();
        if (poll == null) {
            Position.Report ordered = new Position.Report(
                    keep(reply, ReportSpec.CREATE, "{}"), System.currentTimeMillis(), report.poll() == null, 0);
            throw new NotReadyException(variables.at().withReport(ordered), Duration.ZERO);
        }
        requireReady(reply, poll, requireNonNull(progress));
        Position.Report ready =
                new Position.Report(keep(reply, ReportSpec.POLL, progress.replies()), progress.orderedAt(), true, 0);
        return download(variables.at(variables.at().withReport(ready)), ready, download);
    }

    /** A rule has said that there is no report, or that it is empty. */
    private static Page withoutRows(Reply reply, Paginator paginator) {
        if (reply.isSuccess() && reply.action() != ResponseRule.Action.SKIP) {
            reply.body().close();
            return reply.page(Body.empty(), null, null, Page.Status.SOUND, List.of());
        }
        return paginator.page(reply, reply.variables().at()).orElseThrow();
    }

    private static void requireReady(Reply reply, ReportSpec.Poll poll, Position.Report progress) {
        String status = Json.of(reply.find(poll.field())).text("").toLowerCase(Locale.ROOT);
        if (poll.done().contains(status)) {
            return;
        }
        if (poll.failed().contains(status)) {
            throw new RequestFailedException(
                    RequestFailedException.Kind.CURSOR_LOST,
                    reply.request() + " says that the report failed: " + reply.excerpt() + ".");
        }
        Duration maxWait = reply.variables().spec().limits().maxWait();
        if (System.currentTimeMillis() - progress.orderedAt() > maxWait.toMillis()) {
            // An earlier run may have ordered it long ago. Then it is ordered anew at once.
            throw new RequestFailedException(
                    RequestFailedException.Kind.REJECTED,
                    reply.request() + " was not ready after " + maxWait.toSeconds() + " s; it last said "
                            + reply.excerpt() + ". Raise " + Setting.MAX_WAIT
                            + ", or check the field and the values of " + Setting.FAILED_STATUS + ".");
        }
        throw new NotReadyException(reply.variables().at(), poll.every());
    }

    /** The replies so far, with the fields of this one that later templates read. */
    private String keep(Reply reply, String step, String earlier) {
        Json body = Json.of(reply.body().envelope());
        Json kept = Json.parse(reply.secrets().unmask(earlier));
        for (List<String> path :
                report.kept().stream().filter(each -> each.get(0).equals(step)).toList()) {
            boolean isHeader = path.size() == 3 && path.get(1).equals("headers") && !body.has("headers");
            Json value = isHeader
                    ? Json.of(reply.headers().get(path.get(2)))
                    : path.stream().skip(1).reduce(body, Json::get, (a, b) -> b);
            if (value.isNull() && report.needed().contains(path)) {
                throw new RequestFailedException(
                        RequestFailedException.Kind.REJECTED,
                        reply.request() + " gave no value for " + String.join(".", path) + ": " + reply.excerpt()
                                + ". Check that name. If the reply means \"no rows\", add a rule to the responses of "
                                + step + ".");
            }
            kept = value.isNull() ? kept : with(kept, path, value);
        }
        return reply.secrets().mask(kept.toString());
    }

    private static Json with(Json object, List<String> path, Json value) {
        return path.isEmpty()
                ? value
                : object.with(path.get(0), with(object.get(path.get(0)), path.subList(1, path.size()), value));
    }

    private static Page download(
            RequestVariables variables, Position.Report progress, Function<RequestVariables, Page> download) {
        HttpOptions options = HttpOptions.of(variables.spec());
        List<HttpUrl> files = RequestBuilder.links(options.request(), variables);
        if (files != null && files.isEmpty()) {
            return Page.of(Body.empty(), null, variables);
        }
        boolean several = files != null && files.size() > 1;
        if (several && options.paging().style() != Paging.Style.SINGLE) {
            throw new FailedException(
                    "The report has several files, which cannot be paged too. Set " + Setting.NEXT_PAGE + " to none.");
        }
        Page page;
        try {
            page = download.apply(variables);
        } catch (RequestFailedException e) {
            // A link expires with a 403, so a later run must not wait for this one to work again.
            throw e.kind() == RequestFailedException.Kind.UNAVAILABLE
                    ? new RequestFailedException(RequestFailedException.Kind.REJECTED, String.valueOf(e.getMessage()))
                    : e;
        }
        if (files == null
                || progress.file() + 1 == files.size()
                || page.status().compareTo(Page.Status.SKIPPED) >= 0) {
            return page;
        }
        Position at = variables.at();
        Position next = new Position(
                        at.pages() + 1, at.rows() + page.body().records().size(), null, null, null)
                .withToken("file " + (progress.file() + 1), false, TokenKind.KEYSET)
                .withReport(new Position.Report(progress.replies(), progress.orderedAt(), true, progress.file() + 1));
        return new Page(
                page.body(), page.total(), next, page.status(), page.headers(), page.variables(), page.warnings());
    }

    void cancel() {
        creates.cancel();
        if (polls != null) {
            polls.cancel();
        }
    }
}
