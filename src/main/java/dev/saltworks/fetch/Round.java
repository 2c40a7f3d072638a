package dev.saltworks.fetch;

import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Credentials;
import dev.saltworks.plan.SplitPolicy;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.store.StoragePath;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;

/**
 * What every task of a round needs.
 *
 * @param data the folder of staged files
 * @param connections and {@code perSecond} hold for all tasks together
 * @param delay milliseconds before the first request
 * @param probes whether fragments of unknown size come back after a few pages, so that the driver learns of them all
 * @param renews whether the driver can get new credentials, for which a refused task then ends its round
 */
record Round(
        String runId,
        Instant runStart,
        StreamSpec spec,
        Connector source,
        Credentials credentials,
        StoragePath data,
        SplitPolicy policy,
        int tasks,
        int connections,
        double perSecond,
        double delay,
        boolean probes,
        boolean renews)
        implements Serializable {
    /** After this a task hands back what is left. It bounds what a crash loses, and how stale a token or a plan gets. */
    static final Duration BUDGET = Duration.ofSeconds(30);
}
