package dev.saltworks.fetch;

import dev.saltworks.format.RecordCodec;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The records that some work units have staged, as an RDD. Computing it again reads files and never the source. */
public final class StagedRecords {
    /** About 100 MB of typical records, as Parquet. */
    private static final long MAX_ROWS = 2_000_000;

    /** Fewer are not worth a task and a file of their own. */
    private static final long MIN_ROWS = 50_000;

    private final JavaSparkContext spark;
    private final StoragePath data;
    private final List<List<Part>> partitions;

    /**
     * One record.
     *
     * @param order higher for a later window, and within it for a later row
     */
    public record Staged(Map<String, Object> record, WorkUnit work, long order) {}

    private record Part(WorkUnit work, Segment segment, long rowsBefore, long rows) implements Serializable {
        /** The orders of its rows whose key has one of these hashes, rising. */
        long[] withKey(StoragePath data, Set<Long> hashes) {
            return RowHashes.of(segment)
                    .flatMapToLong(marks -> {
                        long[] keys = marks.read(data, RowHashes.Of.KEY);
                        long first = rowsBefore + marks.index() - segment.index();
                        return IntStream.range(0, keys.length)
                                .filter(row -> hashes.contains(keys[row]))
                                .mapToLong(row -> first + row);
                    })
                    .toArray();
        }

        Part through(long order) {
            return new Part(work, segment, rowsBefore, order - rowsBefore + 1);
        }
    }

    /** In the order of the map, which is the plan's. */
    public StagedRecords(JavaSparkContext spark, StoragePath data, Map<WorkUnit, UnitProgress> units) {
        this.spark = spark;
        this.data = data;
        long total = units.values().stream()
                .flatMap(UnitProgress::segments)
                .mapToLong(Segment::rows)
                .sum();
        long count = Math.max(total / MAX_ROWS + 1, Math.min(spark.defaultParallelism(), total / MIN_ROWS));
        this.partitions =
                Stream.<List<Part>>generate(ArrayList::new).limit(count).toList();
        long before = 0;
        for (Map.Entry<WorkUnit, UnitProgress> unit : units.entrySet()) {
            for (Segment segment :
                    unit.getValue().segments().filter(each -> each.rows() > 0).toList()) {
                partitions
                        .get((int) ((before + segment.rows() / 2) * count / total))
                        .add(new Part(unit.getKey(), segment, before, segment.rows()));
                before += segment.rows();
            }
        }
    }

    public JavaRDD<Staged> all() {
        StoragePath folder = data;
        return spark.parallelize(partitions, partitions.size()).flatMap(parts -> new Reading(folder, parts.iterator()));
    }

    /** The hashes that the keys of several rows have; nothing if they are too many to list. */
    public Optional<Set<Long>> repeatedKeys() {
        return new DistinctCounter(spark, data)
                .repeatedKeys(partitions.stream()
                        .flatMap(List::stream)
                        .map(Part::segment)
                        .toList());
    }

    /** The records whose key has one of these hashes. The marks spare the reading of most others. */
    public JavaRDD<Staged> withKey(Set<Long> hashes) {
        return chosen(hashes, true);
    }

    public JavaRDD<Staged> withoutKey(Set<Long> hashes) {
        return chosen(hashes, false);
    }

    private JavaRDD<Staged> chosen(Set<Long> hashes, boolean among) {
        StoragePath folder = data;
        return spark.parallelize(partitions, partitions.size()).flatMap(parts -> {
            LongStream.Builder found = LongStream.builder();
            List<Part> holding = new ArrayList<>();
            for (Part part : parts) {
                long[] orders = part.withKey(folder, hashes);
                Arrays.stream(orders).forEach(found);
                if (orders.length > 0) {
                    holding.add(part.through(orders[orders.length - 1]));
                }
            }
            long[] orders = found.build().toArray();
            return IteratorUtils.filteredIterator(
                    new Reading(folder, (among ? holding : parts).iterator()),
                    staged -> (Arrays.binarySearch(orders, staged.order()) >= 0) == among);
        });
    }

    private static final class Reading implements Iterator<Staged> {
        private final StoragePath data;
        private final Iterator<Part> parts;
        private @Nullable Open open;
        private long row;

        private record Open(Part part, InputStream file, RecordCodec.Input input) {}

        Reading(StoragePath data, Iterator<Part> parts) {
            this.data = data;
            this.parts = parts;
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close());
        }

        @Override
        public boolean hasNext() {
            return open != null || parts.hasNext();
        }

        @Override
        public Staged next() {
            try {
                if (open == null) {
                    Part part = parts.next();
                    InputStream file = StagedFile.records(data, part.segment());
                    open = new Open(part, file, new RecordCodec.Input(file));
                    row = 0;
                }
                Part part = open.part();
                Staged staged = new Staged(open.input().record(), part.work(), part.rowsBefore() + row);
                if (++row == part.rows()) {
                    close();
                }
                return staged;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void close() {
            if (open != null) {
                IOUtils.closeQuietly(open.file());
                open = null;
            }
        }
    }
}
