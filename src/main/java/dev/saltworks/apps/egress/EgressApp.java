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
import dev.saltworks.run.SourceRequest;
import dev.saltworks.run.SourceRun;
import dev.saltworks.run.StreamRun;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.JobState;
import dev.saltworks.state.WorkUnit;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.ListUtils;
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
        SourceRequest source = SourceRequest.read(context, Json.of(members));
        if (!source.isJob()) {
            throw new RefusedException("A source file only reads. Write an egress as a job file, with a payload.");
        }
        IngestRequest request = source.job();
        EgressSpec egress = request.egress()
                .orElseThrow(
                        () -> new RefusedException(
                                Setting.SECONDARY_INPUT
                                        + ": the job has nothing to send. Add [{\"path\": \"calls:1.0:1:/\", \"category\": \"payload\"}], with an asset, a file or a folder."));
        if (request.spec().planSpec().backfill() || !request.units().isEmpty()) {
            throw new RefusedException(
                    "An egress sends whatever has not been acknowledged, so it takes neither backfill nor units. To send everything again, give the job another job.name.");
        }
        return dry
                ? dryRun(context, request, egress)
                : new SourceRun(context, source.source())
                        .perform(context, request, "egress", run -> send(context, run, egress));
    }

    private static void send(Platform platform, StreamRun run, EgressSpec egress) {
        Planning planning = run.planning();
        StreamSpec spec = planning.spec();
        Outbox outbox = new Outbox(run.writer(), spec, run.record().runId());
        Outbox.Pending pending = pack(platform, planning, outbox, egress);
        outbox.activate(pending.files());

        // The staging area is keyed by the job's last commit, which has moved all earlier staged receipts into the
        // asset.
        StagingArea area = run.area(String.valueOf(run.writer().lastRuns().get(spec.name())));
        FetchResult fetched = run.coordinator(
                        destination(planning, egress, outbox), area, pending.batches(), JobState.NEW)
                .fetch();
        run.record().fetched(fetched);
        if (platform.stopping()) {
            return;
        }

        DeliveryReport report = new DeliveryReport(run.parallel(), pending, fetched);
        run.append(fetched, report.answered());
        report.report(run.record(), egress.validation());
        outbox.markReceiptsCommitted(report.allAcknowledged());
        run.staging().discard(spec.name());
    }

    private static Outbox.Pending pack(Platform platform, Planning planning, Outbox outbox, EgressSpec egress) {
        Dataset<Row> rows =
                new Payload(platform, outbox.session(), planning, egress).rows().persist();
        try {
            return outbox.pack(rows, egress);
        } finally {
            rows.unpersist();
        }
    }

    private static HttpDestination destination(Planning planning, EgressSpec egress, Outbox outbox) {
        return new HttpDestination((HttpConnector) planning.connector(), egress, outbox.batchLoader());
    }

    private static Json dryRun(AppContext context, IngestRequest request, EgressSpec egress) {
        try (AssetWriter writer =
                Assets.writer(context, Lake.of(context).asset(request.spec().asset()))) {
            new Assets(context).inherit(writer);
            Planning planning = Planning.of(context, request);
            Outbox outbox = new Outbox(writer, request.spec(), Provenance.newRunId(request.now()));
            try {
                Outbox.Pending pending = pack(context, planning, outbox, egress);
                List<WorkUnit> batches = pending.batches();
                Json firstRequest = batches.isEmpty()
                        ? Json.NULL
                        : destination(planning, egress, outbox)
                                .describe(
                                        batches.get(0),
                                        planning.credentialsProvider().credentials());
                return Json.object()
                        .with("batches", Map.of("planned", batches.size()))
                        .with("rows", pending.counts())
                        .with("request", firstRequest)
                        .with("warnings", ListUtils.union(planning.warnings(), pending.warnings()));
            } finally {
                outbox.drop();
            }
        }
    }
}
