package dev.saltworks.connector.http;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.CredentialsProvider;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RequestRunner;
import dev.saltworks.connector.RunClock;
import dev.saltworks.format.Body;
import dev.saltworks.format.Overflow;
import dev.saltworks.format.RecordBuffer;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** An HTTP API as an egress's destination. A work unit is a batch, reading it sends it, and its one record is a {@link Receipt}. */
public record HttpDestination(HttpConnector api, EgressSpec egress, BatchLoader batches) implements Connector {
    /** A batch's rows, and for each the fingerprint that its receipt stores. */
    public record Batch(List<Json> rows, List<Json> marks) {}

    /** Loads a batch's rows. */
    @FunctionalInterface
    public interface BatchLoader extends Serializable {
        Batch of(WorkUnit batch);
    }

    @Override
    public CredentialsProvider credentialsProvider(
            Supplier<Map<String, String>> input, Function<String, StoragePath> files, RunClock clock) {
        return api.credentialsProvider(input, files, clock);
    }

    @Override
    public Json describe(WorkUnit work, Credentials credentials) {
        return api.first(
                        work,
                        credentials,
                        new RequestBuilder.Payload(egress, batches.of(work).rows()))
                .describe();
    }

    @Override
    public Page peek(Credentials credentials, WorkUnit work, Consumer<String> onError) {
        throw new RefusedException("An egress cannot be previewed, as that would send a batch.");
    }

    @Override
    public PageReader open(Credentials credentials, RequestRunner runner, Overflow.Factory overflows) {
        RequestSender sender = api.sender(credentials, runner, Overflow.TEMP_FILE, RequestSender.Purpose.DELIVERY);
        return new PageReader() {
            @Override
            public Page read(WorkUnit work, Query query, Position at) {
                Batch batch = batches.of(work);
                RequestBuilder requests =
                        api.first(work, credentials, new RequestBuilder.Payload(egress, batch.rows()));
                Body body = Body.typed(RecordBuffer.empty(), Receipt.TYPES);
                Map<String, Object> receipt = deliver(sender, requests, batch);
                body.records().add(receipt);
                Page.Status status = Receipt.of(receipt).outcome() == Receipt.Outcome.ACKNOWLEDGED
                        ? Page.Status.SOUND
                        : Page.Status.TOLERATED;
                return new Page(body, null, null, status, Map.of(), requests.variables(), List.of());
            }

            @Override
            public void cancel() {
                sender.cancel();
            }
        };
    }

    /** A batch that has certainly not reached the server gets no receipt. */
    private Map<String, Object> deliver(RequestSender sender, RequestBuilder requests, Batch batch) {
        List<Map<String, Object>> response = new ArrayList<>();
        String error;
        try {
            Reply reply = sender.send(requests);
            try (Body body = reply.body()) {
                body.records().drain(Long.MAX_VALUE, response::add);
            }
            error = rejectionReason(reply);
        } catch (RequestFailedException | FetchSuspendedException e) {
            if (sender.unanswered() == 0
                    && (e instanceof FetchSuspendedException || sender.last().isEmpty())) {
                throw e;
            }
            error = String.valueOf(e.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Receipt.Outcome outcome = error.isEmpty()
                ? Receipt.Outcome.ACKNOWLEDGED
                : sender.unanswered() > 0 ? Receipt.Outcome.UNKNOWN : Receipt.Outcome.REJECTED;
        long rows = batch.rows().size();
        long failed = error.isEmpty()
                ? Math.min(rows, response.stream().filter(this::isFailure).count())
                : rows;
        return new Receipt(
                        requireNonNull(requests.variables().text(EgressSpec.BATCH)),
                        outcome,
                        rows,
                        failed,
                        sender.unanswered(),
                        api.forUser(error))
                .record(sender.last(), response, batch.marks());
    }

    /** Why the reply is not an acknowledgement; empty if it is. */
    private String rejectionReason(Reply reply) {

        if (reply.action() == ResponseRule.Action.SKIP) {
            return reply.summary() + ", which a rule leaves for a later run.";
        }
        boolean explained = reply.byRule()
                || (egress.validation().errorColumn() != null && reply.body().hasData());
        return !explained
                        && reply.body().envelope() instanceof Map<?, ?> document
                        && ErrorPatterns.declaresError(document)
                ? reply.summary() + ", which holds an error. If the rows were taken all the same, accept it in "
                        + Setting.RESPONSE_RULES + ", or name its " + Setting.ERROR_COLUMN + " in " + Setting.VALIDATION
                        + "."
                : "";
    }

    private boolean isFailure(Map<String, Object> record) {
        FieldPath column = egress.validation().errorColumn();
        Object value = column == null ? null : column.in(record);
        return value != null && !Values.text(value).matches("\\s*|\\[]|\\{}|false");
    }
}
