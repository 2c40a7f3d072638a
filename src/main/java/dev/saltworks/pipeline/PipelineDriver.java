package dev.saltworks.pipeline;

/** Moves a pipeline's run forward, once its required assets are there. No call waits for a task. */
interface PipelineDriver {
    /** Brings the run's state and its tasks' up to date, and starts what can start. */
    void advance(Execution execution, PipelineRun run);

    /** Called in place of {@link #advance} until the run has ended. */
    void cancel(Execution execution, PipelineRun run);
}
