package dev.saltworks.apps.ingest;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.fetch.FetchCoordinator;
import dev.saltworks.fetch.Rereads;
import dev.saltworks.fetch.Staging;
import dev.saltworks.settings.Setting;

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
        Staging.Area area = run.staging().area(planning.spec().name(), planning.requests());
        planning.alignWith(area);
        run.record().planned(planning, planning.plan().units());

        FetchCoordinator.Run fetching = run.fetching(planning, planning.source(), area);
        FetchCoordinator fetcher =
                new FetchCoordinator(run.context(), fetching, planning.plan().units(), planning.state());
        Publisher publisher = new Publisher(run, planning, fetching);
        Rereads rereads = publisher.publish(fetcher.fetch());
        while (!rereads.isEmpty()) {
            rereads = publisher.publish(fetcher.fetchAgain(rereads));
        }
    }
}
