package dev.saltworks.fetch;

import dev.saltworks.store.StoragePath;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Counts the different keys or rows of staged segments, on the executors and from the marks alone. */
final class DistinctCounter {
    /** One task holds so many hashes, in 64 MB of slots. More are shuffled into shares of that size. */
    private static final long SHARE = 4_000_000;

    /** So many hashes go out with a task. */
    private static final int MAX_REPEATED = 20_000;

    private final JavaSparkContext spark;
    private final StoragePath data;
    private final long share;

    /** How many hashes differ, and the first that came again. */
    private record Tally(long different, Set<Long> repeated) implements Serializable {
        static Tally of(Iterator<long[]> hashes, long expected, int mostListed) {
            LongHashSet seen = new LongHashSet(expected);
            Set<Long> repeated = new HashSet<>();
            long different = 0;
            while (hashes.hasNext()) {
                for (long hash : hashes.next()) {
                    if (seen.add(hash)) {
                        different++;
                    } else if (repeated.size() < mostListed) {
                        repeated.add(hash);
                    }
                }
            }
            return new Tally(different, repeated);
        }
    }

    DistinctCounter(JavaSparkContext spark, StoragePath data) {
        this(spark, data, SHARE);
    }

    DistinctCounter(JavaSparkContext spark, StoragePath data, long share) {
        this.spark = spark;
        this.data = data;
        this.share = share;
    }

    /** For each group of segments, in one Spark job. */
    long[] count(List<List<Segment>> groups, RowHashes.Of column) {
        long[] counts = new long[groups.size()];
        if (!groups.isEmpty()) {
            tallies(groups, column, 0)
                    .collect()
                    .forEach(part -> counts[part._1()] += part._2().different());
        }
        return counts;
    }

    /** The hashes that the keys of several rows have; nothing if they are too many to list. */
    Optional<Set<Long>> repeatedKeys(List<Segment> segments) {
        Set<Long> repeated = tallies(List.of(segments), RowHashes.Of.KEY, MAX_REPEATED + 1)
                .map(part -> part._2().repeated())
                .reduce((some, more) -> {
                    if (some.size() <= MAX_REPEATED) {
                        some.addAll(more);
                    }
                    return some;
                });
        return Optional.of(repeated).filter(hashes -> hashes.size() <= MAX_REPEATED);
    }

    /** By the group's index, one tally for each of its shares. */
    private JavaPairRDD<Integer, Tally> tallies(List<List<Segment>> groups, RowHashes.Of column, int mostListed) {
        StoragePath folder = data;
        List<Tuple2<Integer, List<RowHashes>>> small = new ArrayList<>();
        List<JavaPairRDD<Integer, Tally>> large = new ArrayList<>();
        for (int index = 0; index < groups.size(); index++) {
            int group = index;
            List<RowHashes> marks =
                    groups.get(group).stream().flatMap(RowHashes::of).toList();
            if (rows(marks) <= share) {
                small.add(new Tuple2<>(group, marks));
            } else {
                large.add(shuffled(marks, column, mostListed).mapToPair(tally -> new Tuple2<>(group, tally)));
            }
        }
        JavaPairRDD<Integer, Tally> direct = spark.parallelizePairs(
                        small, Math.max(1, Math.min(small.size(), spark.defaultParallelism())))
                .mapValues(marks -> Tally.of(
                        marks.stream().map(each -> each.read(folder, column)).iterator(), rows(marks), mostListed));
        return large.stream().reduce(direct, JavaPairRDD::union);
    }

    private JavaRDD<Tally> shuffled(List<RowHashes> marks, RowHashes.Of column, int mostListed) {
        StoragePath folder = data;
        long expected = share;
        int shares = (int) (rows(marks) / share + 1);
        return spark.parallelize(marks, Math.min(marks.size(), shares))
                .flatMapToPair(each -> byShare(each.read(folder, column), shares))
                .partitionBy(new HashPartitioner(shares))
                .values()
                .mapPartitions(hashes ->
                        List.of(Tally.of(hashes, expected, mostListed)).iterator());
    }

    /** Equal hashes fall into one share. */
    private static Iterator<Tuple2<Integer, long[]>> byShare(long[] hashes, int shares) {
        List<LongStream.Builder> parts =
                Stream.generate(LongStream::builder).limit(shares).toList();
        for (long hash : hashes) {
            parts.get(Math.floorMod(hash, shares)).add(hash);
        }
        return IntStream.range(0, shares)
                .mapToObj(index -> new Tuple2<>(index, parts.get(index).build().toArray()))
                .iterator();
    }

    private static long rows(List<RowHashes> marks) {
        return marks.stream().mapToLong(RowHashes::rows).sum();
    }
}
