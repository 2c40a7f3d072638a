package dev.saltworks.apps.egress;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.http.HttpConnector;
import dev.saltworks.connector.http.HttpDestination;
import dev.saltworks.fetch.FetchResult;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Provenance;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.Planning;
import dev.saltworks.run.SourceRun;
import dev.saltworks.run.StreamRun;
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
        IngestRequest request = IngestRequest.read(context, Json.of(members));
        EgressSpec egress = request.job()
                .egress()
                .orElseThrow(
                        () -> new RefusedException(
                                Setting.SECONDARY_INPUT
                                        + ": the job has nothing to send. Add [{\"path\": \"calls:1.0:1:/\", \"category\": \"payload\"}], with an asset, a file or a folder."));
        if (request.spec().planSpec().backfill() || !request.units().isEmpty()) {
            throw new RefusedException(
                    "An egress sends whatever has not been acknowledged, so it takes neither backfill nor units. To send everything again, give the job another job.name.");
        }
        return dry
                ? rehearse(context, request, egress)
                : new SourceRun(context, request).perform("egress", run -> send(context, run, egress));
    }

    private static void send(Platform platform, StreamRun run, EgressSpec egress) {
        Planning planning = run.planning();
        StreamSpec spec = planning.spec();
        Outbox outbox = new Outbox(run.writer(), spec, run.record().runId());
        PendingBatches packing = pack(platform, planning, outbox, egress);
        outbox.keep(packing.files());

        // Any commit puts the receipts that were staged before it into the asset, and so ends their use.
        StagingArea area = run.area(String.valueOf(run.writer().lastRuns().get(spec.name())));
        FetchResult fetched = run.coordinator(delivery(planning, egress, outbox), area, packing.batches(), JobState.NEW)
                .fetch();
        run.record().fetched(fetched);
        if (platform.stopping()) {
            return;
        }

        DeliveryReport tally = new DeliveryReport(run.parallel(), packing, fetched);
        run.append(fetched, tally.answered());
        tally.report(run.record(), egress.validation());
        outbox.settle(tally.allAcknowledged());
        run.staging().discard(spec.name());
    }

    private static PendingBatches pack(Platform platform, Planning planning, Outbox outbox, EgressSpec egress) {
        Dataset<Row> rows =
                new Payload(platform, outbox.session(), planning, egress).rows().persist();
        try {
            return outbox.pack(rows, egress);
        } finally {
            rows.unpersist();
        }
    }

    private static HttpDestination delivery(Planning planning, EgressSpec egress, Outbox outbox) {
        return new HttpDestination((HttpConnector) planning.connector(), egress, outbox.parcels());
    }

    private static Json rehearse(AppContext context, IngestRequest request, EgressSpec egress) {
        try (AssetWriter writer =
                Assets.writer(context, Lake.of(context).asset(request.spec().asset()))) {
            new Assets(context).inherit(writer);
            Planning planning = Planning.of(context, request);
            Outbox outbox = new Outbox(writer, request.spec(), Provenance.newRunId(request.now()));
            try {
                PendingBatches packing = pack(context, planning, outbox, egress);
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
