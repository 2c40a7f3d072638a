package dev.saltworks.apps.ingest;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.fetch.Staging;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Assets;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Metastore;
import dev.saltworks.lake.Revision;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** What surrounds the work of any job: its asset's lock, the tidying of staging, and the record that it leaves. */
public record JobRun(AppContext context, IngestRequest order, AssetWriter writer, Staging staging, RunRecord record) {
    /** Does the work, and gives its result. A failure is recorded too; only a refusal is thrown. */
    public static Json perform(AppContext context, IngestRequest order, Consumer<JobRun> work) {
        Asset asset = Lake.of(context).asset(order.spec().asset());
        asset.dataset().requireOpen(order.now());
        if (asset.active().filter(Revision::isRegistered).isPresent()) {
            throw new RefusedException(asset.path()
                    + " is registered where it lies, and an ingest cannot write there. Write to another asset, or copy it into the lake with: saltworks catalog restore "
                    + asset.require(null).path());
        }
        RunRecord record = new RunRecord(order, asset);
        try (AssetWriter writer = AssetWriter.open(context, asset)) {
            Staging staging = new Staging(asset.staging());
            Runnable sweep = () ->
                    staging.sweep(job -> Optional.ofNullable(writer.lastRuns().get(job)));
            sweep.run();
            try {
                new Assets(context).inherit(writer);
                work.accept(new JobRun(context, order, writer, staging, record));
                if (!order.spec().write().metastoreName().isEmpty()
                        && asset.active().isPresent()) {
                    Metastore.register(context.spark(), order.spec().write().metastoreName(), asset)
                            .ifPresent(record::warn);
                }
                sweep.run();
            } catch (RefusedException e) {
                throw e;
            } catch (Exception e) { // Spark throws checked exceptions that it does not declare.
                record.fail(FailedException.explain(e));
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                LoggerFactory.getLogger(JobRun.class).error(order.spec().forUser(trace.toString()));
            }
            writer.warnings().forEach(record::warn);
            return record.store();
        } catch (RefusedException e) {
            throw new RefusedException(
                    e.faults().stream().map(order.spec()::forUser).toList());
        }
    }

    /** What fetches from a source into an area of the staging. */
    public FetchCoordinator.Run fetching(Planning planning, Connector source, Staging.Area area) {
        return new FetchCoordinator.Run(
                record.runId(),
                Instant.ofEpochMilli(writer.extractedDate(order.now())),
                writer.lastExtractedDate(),
                order.spec(),
                order.job().source().rateLimit(),
                source,
                planning.credentialsProvider(),
                area);
    }
}
