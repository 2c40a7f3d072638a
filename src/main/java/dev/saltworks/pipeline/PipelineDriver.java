package dev.saltworks.pipeline;

/** Advances a pipeline run once its required assets exist. No method blocks on a task. */
interface PipelineDriver {
    /** Updates the states of the run and its tasks, and starts the tasks that are ready. */
    void advance(Execution execution, PipelineRun run);

    /** Called in place of {@link #advance} until the run has ended. */
    void cancel(Execution execution, PipelineRun run);
}
