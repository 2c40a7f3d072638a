package dev.saltworks.fetch;

import dev.saltworks.api.FailedException;
import dev.saltworks.skew.Salted;
import dev.saltworks.skew.WeightedPartitioner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Runs one round on Spark: the fragments become an RDD, repartitioned on (unit, salt) by their weight. */
final class Rounds {
    private static final Duration GLANCE = Duration.ofMillis(200);

    /** How long stopped tasks get to hand back what they have staged. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private Rounds() {}

    /**
     * Every task's result, or none if the run was stopped and they did not come back in time.
     *
     * @param glance called every so often meanwhile
     */
    static List<FetchTask.Result> run(
            JavaSparkContext spark,
            Round round,
            Map<Salted, Assignment> fragments,
            LiveProgress live,
            Runnable glance) {
        Map<Salted, Double> weights = new LinkedHashMap<>();
        List<Tuple2<Salted, Assignment>> pairs = new ArrayList<>();
        fragments.forEach((key, assignment) -> {
            weights.put(key, assignment.fragment().pagesLeft());
            pairs.add(new Tuple2<>(key, assignment));
        });
        JavaFutureAction<List<FetchTask.Result>> job = spark.parallelizePairs(pairs, 1)
                .partitionBy(new WeightedPartitioner(weights, round.tasks(), round.connections()))
                .mapPartitions(partition -> FetchTask.run(round, partition))
                .collectAsync();
        try {
            for (long waited = 0; waited < GRACE.toMillis(); waited += live.stopping ? GLANCE.toMillis() : 0) {
                try {
                    return job.get(GLANCE.toMillis(), TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    glance.run();
                }
            }
            return List.of();
        } catch (ExecutionException e) {
            throw FailedException.within(e)
                    .map(RuntimeException.class::cast)
                    .orElseGet(() -> new IllegalStateException(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            live.stopping = true;
            return List.of();
        } finally {
            if (!job.isDone()) {
                job.cancel(true);
            }
        }
    }
}
