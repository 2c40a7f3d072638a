package dev.saltworks.fetch;

import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.Splitter;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;

/**
 * One fragment, on its way to a task.
 *
 * @param slot its index in the round, by which the driver finds it again
 * @param delay milliseconds into the round before which it may not start
 */
record Assignment(int slot, WorkUnit work, Fragment fragment, Splitter splitter, double delay)
        implements Serializable {}
