package dev.saltworks.apps.ingest;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.fetch.Rereads;
import dev.saltworks.settings.Setting;
import dev.saltworks.staging.StagingArea;

/** Loads a source into an asset. Its input is a job, or {@code {"job", "set", "now", "dataTime", "backfill"}}. */
public final class IngestApp implements DataApplication {
    @Override
    public Json run(AppContext context, Json input) {
        IngestRequest order = IngestRequest.read(context, input);
        if (order.job().egress().isPresent()) {
            throw new RefusedException(Setting.SECONDARY_INPUT
                    + ": the job has a payload, which an ingest does not send. Run it with: saltworks egress JOB");
        }
        return JobRun.perform(context, order, IngestApp::ingest);
    }

    private static void ingest(JobRun run) {
        Planning planning = Planning.of(run.context(), run.order());
        StagingArea area = StagingArea.of(run.staging().root(), planning.spec().name(), planning.requests());
        planning.alignWith(area);
        run.record().planned(planning, planning.plan().units());

        FetchCoordinator.Stream fetching =
                run.fetching(planning.source(), area, planning.plan().units(), planning.state());
        FetchCoordinator fetcher =
                new FetchCoordinator(run.context(), run.engine().executor(), planning.credentialsProvider(), fetching);
        Publisher publisher = new Publisher(run, planning, fetching);
        Rereads rereads = publisher.publish(fetcher.fetch());
        while (!rereads.isEmpty()) {
            rereads = publisher.publish(fetcher.fetchAgain(rereads));
        }
    }
}
