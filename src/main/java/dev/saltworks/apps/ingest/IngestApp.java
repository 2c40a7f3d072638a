package dev.saltworks.apps.ingest;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.SourceRun;
import dev.saltworks.run.StreamRun;
import dev.saltworks.settings.Setting;

/** Loads a source into an asset. Its input is a job, or {@code {"job", "set", "now", "dataTime", "backfill"}}. */
public final class IngestApp implements DataApplication {
    @Override
    public Json run(AppContext context, Json input) {
        IngestRequest request = IngestRequest.read(context, input);
        if (request.job().egress().isPresent()) {
            throw new RefusedException(Setting.SECONDARY_INPUT
                    + ": the job has a payload, which an ingest does not send. Run it with: saltworks egress JOB");
        }
        return new SourceRun(context, request).perform("ingest", StreamRun::ingest);
    }
}
