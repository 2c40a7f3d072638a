package dev.saltworks.plan;

/** How a planned work unit ended, for the update of the job's state. */
public sealed interface Outcome {
    /** Its rows are published. */
    record Read(long pages) implements Outcome {}

    record Failed(String error) implements Outcome {}

    /** Skipped, stopped, or held back by another unit's failure. */
    record Unread() implements Outcome {}
}
