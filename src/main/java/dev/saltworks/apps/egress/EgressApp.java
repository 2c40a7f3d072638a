package dev.saltworks.apps.egress;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.apps.ingest.IngestRequest;
import dev.saltworks.apps.ingest.JobRun;
import dev.saltworks.apps.ingest.Planning;
import dev.saltworks.apps.ingest.Publisher;
import dev.saltworks.connector.http.HttpConnector;
import dev.saltworks.connector.http.HttpDestination;
import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Assets;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Provenance;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.JobState;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Sends the rows of a payload that have not been acknowledged. Its input is an ingest's, and may have {@code "dryRun": true}. */
public final class EgressApp implements DataApplication {
    private static final String DRY_RUN = "dryRun";

    @Override
    public Json run(AppContext context, Json input) {
        ConfigValue flags = ConfigValue.of(input);
        boolean dry = flags.get(DRY_RUN).flag(false);
        flags.check();
        Map<String, Json> members = input.members();
        members.remove(DRY_RUN);
        IngestRequest order = IngestRequest.read(context, Json.of(members));
        EgressSpec egress = order.job()
                .egress()
                .orElseThrow(
                        () -> new RefusedException(
                                Setting.SECONDARY_INPUT
                                        + ": the job has nothing to send. Add [{\"path\": \"calls:1.0:1:/\", \"category\": \"payload\"}], with an asset, a file or a folder."));
        if (order.spec().planSpec().backfill() || !order.units().isEmpty()) {
            throw new RefusedException(
                    "An egress sends whatever has not been acknowledged, so it takes neither backfill nor units. To send everything again, give the job another job.name.");
        }
        return dry ? rehearse(context, order, egress) : JobRun.perform(context, order, run -> send(run, egress));
    }

    private static void send(JobRun run, EgressSpec egress) {
        StreamSpec spec = run.order().spec();
        Planning planning = Planning.of(run.context(), run.order());
        Outbox outbox = new Outbox(run.writer(), spec, run.record().runId());
        PendingBatches packing = pack(run.order(), planning, outbox, egress);
        outbox.keep(packing.files());
        run.record().planned(planning, packing.batches());

        // Any commit puts the receipts that were staged before it into the asset, and so ends their use.
        StagingArea area = StagingArea.of(
                run.staging().root(),
                spec.name(),
                planning.requests() + run.writer().lastRuns().get(spec.name()));
        FetchCoordinator.Stream fetching =
                run.fetching(delivery(planning, egress, outbox), area, packing.batches(), JobState.NEW);
        FetchResult fetched = new FetchCoordinator(
                        run.context(), run.engine().executor(), planning.credentialsProvider(), fetching)
                .fetch();
        run.record().fetched(fetched);
        if (run.context().stopping()) {
            return;
        }

        DeliveryReport tally = new DeliveryReport(run.engine().executor(), packing, fetched);
        new Publisher(run, planning, fetching).append(fetched, tally.answered());
        tally.report(run.record(), egress.validation());
        outbox.settle(tally.allAcknowledged());
        run.staging().discard(spec.name());
    }

    private static PendingBatches pack(IngestRequest order, Planning planning, Outbox outbox, EgressSpec egress) {
        Dataset<Row> rows =
                new Payload(outbox.session(), order, planning, egress).rows().persist();
        try {
            return outbox.pack(rows, egress);
        } finally {
            rows.unpersist();
        }
    }

    private static HttpDestination delivery(Planning planning, EgressSpec egress, Outbox outbox) {
        return new HttpDestination((HttpConnector) planning.source(), egress, outbox.parcels());
    }

    private static Json rehearse(AppContext context, IngestRequest order, EgressSpec egress) {
        try (AssetWriter writer =
                AssetWriter.open(context, Lake.of(context).asset(order.spec().asset()))) {
            new Assets(context).inherit(writer);
            Planning planning = Planning.of(context, order);
            Outbox outbox = new Outbox(writer, order.spec(), Provenance.newRunId(order.now()));
            try {
                PendingBatches packing = pack(order, planning, outbox, egress);
                return Json.object()
                        .with("batches", Map.of("planned", packing.batches().size()))
                        .with("rows", packing.counts())
                        .with(
                                "request",
                                packing.batches().isEmpty()
                                        ? null
                                        : delivery(planning, egress, outbox)
                                                .describe(
                                                        packing.batches().get(0),
                                                        planning.credentialsProvider()
                                                                .credentials()))
                        .with(
                                "warnings",
                                Stream.concat(planning.warnings().stream(), packing.warnings().stream())
                                        .toList());
            } finally {
                outbox.drop();
            }
        }
    }
}
