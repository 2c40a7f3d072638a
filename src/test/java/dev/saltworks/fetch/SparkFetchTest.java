package dev.saltworks.fetch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.connector.Throttle;
import dev.saltworks.fetch.spark.SparkExecutor;
import dev.saltworks.testing.Spark;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("spark")
class SparkFetchTest extends ReadAheadScenario {
    @Override
    FetchExecutor executor(Throttle throttle) {
        return new SparkExecutor(Spark::session, throttle, roundLength);
    }

    @Test
    void aSplitByPositionSendsNoRequestMoreAndUsesEveryTask() {
        FetchResult result = fetch(events.scatter("huge", 2000, 10, random)
                .scatter("small", 25, 10, random)
                .job(server, "small,huge"));
        assertEquals(
                List.of(203, 203L),
                List.of(server.asked.size(), result.metrics().requests()));
        assertTrue(
                result.metrics().skew().get("pagesByTask").get("min").number(0) > 60,
                result.metrics().skew()::toString);
    }

    @Override
    boolean readsAheadBesideASlowPage() {
        return false;
    }
}
