package dev.saltworks.skew;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import org.apache.spark.Partitioner;

/**
 * Assigns salted keys to partitions by weight: the heaviest first, each to the least loaded slot.
 *
 * <p>A slot is a unit of parallelism, such as a connection. Slot s belongs to partition s % partitions, so a partition
 * with more slots gets more weight.
 */
public final class WeightedPartitioner extends Partitioner {
    private static final long serialVersionUID = 1L;

    private final HashMap<Salted, Integer> placement = new HashMap<>();
    private final int partitions;

    public WeightedPartitioner(Map<Salted, Double> weights, int partitions, int slots) {
        this.partitions = partitions;
        double[] loads = new double[slots];
        Queue<Integer> lightest = new PriorityQueue<>(
                Comparator.<Integer>comparingDouble(slot -> loads[slot]).thenComparing(slot -> slot));
        IntStream.range(0, slots).forEach(lightest::add);
        weights.entrySet().stream()
                .sorted(Map.Entry.<Salted, Double>comparingByValue().reversed())
                .forEachOrdered(item -> {
                    int slot = lightest.remove();
                    placement.put(item.getKey(), slot % partitions);
                    loads[slot] += item.getValue();
                    lightest.add(slot);
                });
    }

    /** How many of the slots belong to a partition. */
    public static int slotsOf(int partition, int partitions, int slots) {
        return slots / partitions + (partition < slots % partitions ? 1 : 0);
    }

    @Override
    public int numPartitions() {
        return partitions;
    }

    @Override
    public int getPartition(Object key) {
        return requireNonNull(placement.get(key), "a key that was not weighed");
    }
}
