package dev.saltworks.apps.egress;

import dev.saltworks.api.Json;
import dev.saltworks.connector.http.Receipt;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.fetch.UnitProgress;
import dev.saltworks.run.RunRecord;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.staging.Parallel;
import dev.saltworks.staging.StagedBatch;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The outcome of an egress run's batches, and whether the run passes validation. */
final class DeliveryReport {
    /** The result quotes this many batches' errors; the asset has them all. */
    private static final int MAX_QUOTED = 5;

    private static final int RECEIPTS_PER_TASK = 1_000;

    private final Outbox.Pending pending;
    private final FetchResult fetched;
    private final Map<WorkUnit, UnitProgress> answered;
    private final List<Receipt> receipts;

    DeliveryReport(Parallel parallel, Outbox.Pending pending, FetchResult fetched) {
        this.pending = pending;
        this.fetched = fetched;
        this.answered = fetched.where((batch, progress) -> progress.rows() > 0);
        StagedBatch staged = fetched.batchOf(answered);
        StoragePath data = staged.data();
        this.receipts = parallel
                .map(staged.partitions(staged.rows() / RECEIPTS_PER_TASK + 1), parts -> {
                    List<Receipt> some = new ArrayList<>();
                    StagedReader.forEach(data, parts, receipt -> some.add(Receipt.of(receipt.record())));
                    return some;
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** The batches that have a receipt. */
    Map<WorkUnit, UnitProgress> answered() {
        return answered;
    }

    private List<Receipt> with(Receipt.Outcome outcome) {
        return receipts.stream().filter(receipt -> receipt.outcome() == outcome).toList();
    }

    boolean allAcknowledged() {
        return with(Receipt.Outcome.ACKNOWLEDGED).size() == pending.batches().size();
    }

    void report(RunRecord record, EgressSpec.Validation validation) {
        List<Receipt> acknowledged = with(Receipt.Outcome.ACKNOWLEDGED);
        int planned = pending.batches().size();
        long delivered = acknowledged.stream()
                .mapToLong(receipt -> receipt.rows() - receipt.failed())
                .sum();
        long failed = pending.due() - delivered;
        pending.counts().forEach(record::count);
        record.count("acknowledged", delivered);
        record.count("failed", failed);
        pending.warnings().forEach(record::warn);
        long possibleDuplicates = acknowledged.stream()
                .filter(receipt -> receipt.unanswered() > 0)
                .count();
        if (possibleDuplicates > 0) {
            record.warn(
                    possibleDuplicates
                            + " batches were acknowledged only after a try whose outcome is unknown. They have arrived twice, unless the API goes by their idempotency keys.");
        }

        List<String> problems = problems();
        boolean unsent = receipts.size() < planned;
        boolean passes = !unsent && validation.passes(pending.due(), failed);
        if (failed > 0) {
            problems.add(
                    0,
                    failed + " of " + pending.due() + " rows failed, which "
                            + (passes
                                    ? Setting.VALIDATION + " allows."
                                    : "fails the run; " + Setting.VALIDATION + " sets how many may."));
        }
        if (passes) {
            problems.forEach(record::warn);
        }
        Json batches = Json.object().with("planned", planned);
        for (Receipt.Outcome outcome : Receipt.Outcome.values()) {
            batches = batches.with(outcome.toString(), with(outcome).size());
        }
        record.conclude(Json.object()
                .with("status", passes ? "succeeded" : "failed")
                .with("batches", batches.with("unsent", planned - receipts.size()))
                .with(
                        "units",
                        Json.object()
                                .with("planned", planned)
                                .with("succeeded", acknowledged.size())
                                .with("failed", planned - acknowledged.size())
                                .with("deferred", 0)
                                .with("skipped", 0))
                .with("errors", passes ? List.of() : problems));
    }

    private List<String> problems() {
        List<String> problems = new ArrayList<>();
        with(Receipt.Outcome.UNKNOWN).stream()
                .limit(MAX_QUOTED)
                .forEach(receipt ->
                        problems.add("The outcome of batch " + receipt.batch() + " is unknown: it may have arrived. "
                                + receipt.error() + " The next run sends it again, under the same idempotency key."));
        with(Receipt.Outcome.REJECTED).stream()
                .limit(MAX_QUOTED)
                .forEach(receipt -> problems.add("Batch " + receipt.batch() + " was rejected: " + receipt.error()
                        + " The next run sends it again."));
        long failedRows = with(Receipt.Outcome.ACKNOWLEDGED).stream()
                .mapToLong(Receipt::failed)
                .sum();
        if (failedRows > 0) {
            problems.add("The responses name " + failedRows + " rows as failed, in " + Setting.ERROR_COLUMN
                    + ". Their batches are acknowledged, so such a row is sent again only once it has changed.");
        }
        fetched.units().stream()
                .flatMap(unit -> unit.error().stream())
                .distinct()
                .limit(MAX_QUOTED)
                .forEach(error -> problems.add("A batch was not sent: " + error));
        fetched.stopped().ifPresent(why -> problems.add(why + " Run the same command again to send the rest."));
        return problems;
    }
}
