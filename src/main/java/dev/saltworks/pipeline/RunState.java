package dev.saltworks.pipeline;

import dev.saltworks.api.Json;
import java.util.List;
import java.util.Locale;

/** How a task, a pipeline's run or an execution stands. */
public enum RunState {
    PENDING,
    /** For a required asset, or for the next attempt. */
    WAITING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** A task that it comes after did not succeed. */
    SKIPPED,
    CANCELLED;

    static RunState of(Json word) {
        return valueOf(word.text().toUpperCase(Locale.ROOT));
    }

    public boolean hasEnded() {
        return this != PENDING && this != WAITING && this != RUNNING;
    }

    /** That of a whole, from those of its parts. */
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
