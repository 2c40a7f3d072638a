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
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.JobState;
import dev.saltworks.state.WorkUnit;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** What surrounds the work of any job: its asset's lock, the tidying of staging, and the record that it leaves. */
public record JobRun(
        AppContext context, IngestRequest order, Engine engine, AssetWriter writer, Staging staging, RunRecord record) {
    /** Does the work, and gives its result. A failure is recorded too; only a refusal is thrown. */
    public static Json perform(AppContext context, IngestRequest order, Consumer<JobRun> work) {
        Asset asset = Lake.of(context).asset(order.spec().asset());
        asset.dataset().requireOpen(order.now());
        if (asset.active().filter(Revision::isRegistered).isPresent()) {
            throw new RefusedException(asset.path()
                    + " is registered where it lies, and an ingest cannot write there. Write to another asset, or copy it into the lake with: saltworks catalog restore "
                    + asset.require(null).path());
        }
        Engine engine = Engine.of(context, order.job().source());
        RunRecord record = new RunRecord(order, asset, engine.name());
        try (AssetWriter writer = AssetWriter.open(context, asset)) {
            Staging staging = new Staging(asset.staging());
            Runnable sweep = () -> staging.sweep(writer.lastRuns());
            sweep.run();
            try {
                new Assets(context).inherit(writer);
                work.accept(new JobRun(context, order, engine, writer, staging, record));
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
    public FetchCoordinator.Stream fetching(Connector source, StagingArea area, List<WorkUnit> work, JobState state) {
        return new FetchCoordinator.Stream(
                order.spec(),
                source,
                area,
                work,
                state,
                Instant.ofEpochMilli(writer.extractedDate(order.now())),
                writer.lastExtractedDate());
    }
}
