package dev.saltworks.apps.egress;

import dev.saltworks.state.WorkUnit;
import java.util.List;
import java.util.Map;

/**
 * The batches that a run is to send.
 *
 * @param files of the outbox, which hold them
 * @param counts of the payload's rows: all, those outside the job's units and range, those acknowledged before, and those due
 */
record PendingBatches(List<WorkUnit> batches, List<String> files, Map<String, Long> counts, List<String> warnings) {
    long due() {
        return counts.getOrDefault("due", 0L);
    }
}
