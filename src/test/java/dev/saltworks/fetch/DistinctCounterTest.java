package dev.saltworks.fetch;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.schema.Values;
import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.Spark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("spark")
class DistinctCounterTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {700, 1_000_000})
    void countsAreExactWhetherOrNotTheHashesAreShuffledIntoShares(long share) throws IOException {
        StoragePath data = StoragePath.of(folder.toString(), Configuration::new);
        Random random = new Random(share);
        List<Segment> segments = new ArrayList<>();
        List<Set<Long>> keys = List.of(new HashSet<>(), new HashSet<>());
        Set<Long> repeated = new HashSet<>();
        try (StagedFile file = new StagedFile(data)) {
            for (int rows : new int[] {300, 0, 5_000, 4_097}) {
                Set<Long> seen = keys.get(segments.isEmpty() ? 0 : 1);
                for (int row = 0; row < rows; row++) {
                    long key = random.nextInt(20_000);
                    if (!seen.add(key) && !segments.isEmpty()) {
                        repeated.add(Values.hash(key));
                    }
                    file.add(Map.of("id", key), Values.hash(key), Values.hash((long) row % 100));
                }
                segments.add(file.endSegment(1, 0));
            }
        }
        DistinctCounter distinct = new DistinctCounter(
                JavaSparkContext.fromSparkContext(Spark.session().sparkContext()), data, share);
        List<List<Segment>> groups = List.of(segments.subList(0, 1), segments.subList(1, 4), List.of());

        assertArrayEquals(
                new long[] {keys.get(0).size(), keys.get(1).size(), 0}, distinct.count(groups, RowHashes.Of.KEY));
        assertArrayEquals(new long[] {100, 100, 0}, distinct.count(groups, RowHashes.Of.ROW));
        assertEquals(Optional.of(repeated), distinct.repeatedKeys(groups.get(1)));
    }
}
