package dev.saltworks.fetch;

import dev.saltworks.fetch.split.Splitter;
import dev.saltworks.fetch.split.Stretch;
import dev.saltworks.plan.Fragment;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;

/**
 * One fragment, on its way to a connection.
 *
 * @param id by which the dispatcher finds it again
 * @param unit the index of its work unit in the plan
 * @param delay milliseconds before which it may not start
 */
public record Assignment(
        long id, int unit, WorkUnit work, Fragment fragment, Splitter splitter, Stretch stretch, double delay)
        implements Serializable {
    /** For a task that Spark runs again, whose first request may have been sent before. */
    public Assignment repeated() {
        return new Assignment(id, unit, work, fragment.asRepeated(), splitter, stretch, delay);
    }
}
