package dev.saltworks.pipeline;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.testing.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UpstreamPipelinesTest {
    @Test
    void aPipelineWaitsForItsUpstreamPipelineUnlessTheyFormACycle() {
        BiFunction<String, String, PipelineRun> making = (made, needed) -> new PipelineRun(
                Pipeline.fromJson(Workspace.json("{'name': '" + made + "', 'category': 'c', 'requires': ['" + needed
                        + ":1.0:1:/'], 'tasks': [{'name': 't', 'type': 'sql', 'steps': [{'output': {'asset': '" + made
                        + ":1.0:1:/'}}]}]}")));
        PipelineRun a = making.apply("a", "b");
        PipelineRun b = making.apply("b", "a");
        PipelineRun c = making.apply("c", "b");
        PipelineRun own = making.apply("own", "own");
        UpstreamPipelines upstream = new UpstreamPipelines(List.of(a, b, c, own), pipeline -> false);
        Supplier<List<String>> awaited = () -> Stream.of(b, c, own)
                .map(run -> upstream.awaitedBy(run).orElse(""))
                .toList();
        assertEquals(List.of("", "b:1.0:1:/ from b", ""), awaited.get());
        // c does not wait for b, since c itself may produce the asset that b lacks.
        assertEquals(Optional.empty(), new UpstreamPipelines(List.of(b, c), b.pipeline::equals).awaitedBy(c));
        a.state = RunState.RUNNING;
        assertEquals(List.of("a:1.0:1:/ from a", "b:1.0:1:/ from b", ""), awaited.get());
        a.tasks.get(0).state = RunState.SUCCEEDED;
        b.end(RunState.FAILED, "");
        assertEquals(List.of("", "b:1.0:1:/ from b", ""), awaited.get());
        b.end(RunState.CANCELLED, "");
        assertEquals(List.of("", "", ""), awaited.get());
    }
}
