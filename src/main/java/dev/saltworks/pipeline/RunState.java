package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import java.util.List;
import java.util.Locale;

/** The state of a task, a pipeline run or an execution. */
public enum RunState {
    PENDING,
    /** For a required asset, or for the next attempt. */
    WAITING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** An upstream task did not succeed. */
    SKIPPED,
    CANCELLED;

    static RunState of(Json word) {
        return valueOf(word.text().toUpperCase(Locale.ROOT));
    }

    public boolean hasEnded() {
        return this != PENDING && this != WAITING && this != RUNNING;
    }

    /** The state of a pipeline run from its tasks' states, or of an execution from its pipeline runs'. */
    static RunState ofAll(List<RunState> parts) {
        if (parts.stream().allMatch(RunState::hasEnded)) {
            return parts.contains(CANCELLED)
                    ? CANCELLED
                    : parts.stream().allMatch(SUCCEEDED::equals) ? SUCCEEDED : FAILED;
        }
        return parts.stream().allMatch(PENDING::equals)
                ? PENDING
                : (parts.contains(WAITING) && !parts.contains(RUNNING) && !parts.contains(PENDING)) ? WAITING : RUNNING;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
