package dev.saltworks.staging;

import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import okio.BufferedSink;
import okio.Okio;
import org.apache.commons.io.IOUtils;

/** Counts the different keys or rows of staged segments, from their hashes alone. */
public final class DistinctCounter {
    /** One task sorts so many hashes, in 32 MB. More are spread over tasks by their value, through files. */
    private static final long MAX_SORTED = 4_000_000;

    /** So many hashes may go out with a task. */
    private static final int MAX_REPEATED = 20_000;

    private final Parallel parallel;
    private final StoragePath data;
    private final long maxSorted;

    /** How many hashes differ, and some of those that came again. */
    private record Tally(long different, List<Long> repeated) implements Serializable {
        static Tally of(LongStream hashes, int maxListed) {
            long[] sorted = hashes.toArray();
            Arrays.sort(sorted);
            long different = 0;
            Set<Long> repeated = new HashSet<>();
            for (int i = 0; i < sorted.length; i++) {
                if (i == 0 || sorted[i] != sorted[i - 1]) {
                    different++;
                } else if (repeated.size() < maxListed) {
                    repeated.add(sorted[i]);
                }
            }
            return new Tally(different, List.copyOf(repeated));
        }
    }

    /** The hashes of one range of values, within a file of sorted ones. */
    private record Slice(String file, long first, int count) implements Serializable {
        LongStream read(StoragePath data) {
            try (InputStream in = data.child(file).open(1 + first * Long.BYTES)) {
                LongBuffer hashes = ByteBuffer.wrap(IOUtils.readFully(in, count * Long.BYTES))
                        .asLongBuffer();
                return IntStream.range(0, count).mapToLong(hashes::get);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public DistinctCounter(Parallel parallel, StoragePath data) {
        this(parallel, data, MAX_SORTED);
    }

    DistinctCounter(Parallel parallel, StoragePath data, long maxSorted) {
        this.parallel = parallel;
        this.data = data;
        this.maxSorted = maxSorted;
    }

    /** For each group of segments. */
    public List<Long> count(List<List<Segment>> groups, RowHashes.Of column) {
        return tallies(groups, column, 0).stream()
                .map(parts -> parts.stream().mapToLong(Tally::different).sum())
                .toList();
    }

    /** The hashes that the keys of several rows have; nothing if they are too many to list. */
    public Optional<Set<Long>> repeatedKeys(List<Segment> segments) {
        Set<Long> repeated = tallies(List.of(segments), RowHashes.Of.KEY, MAX_REPEATED + 1).get(0).stream()
                .flatMap(part -> part.repeated().stream())
                .limit(MAX_REPEATED + 1)
                .collect(Collectors.toSet());
        return Optional.of(repeated).filter(hashes -> hashes.size() <= MAX_REPEATED);
    }

    /** For each group, the tallies of its ranges of hashes. */
    private List<List<Tally>> tallies(List<List<Segment>> groups, RowHashes.Of column, int maxListed) {
        StoragePath folder = data;
        List<List<RowHashes>> all = groups.stream()
                .map(group -> group.stream().flatMap(RowHashes::of).toList())
                .toList();
        Iterator<Tally> small = parallel.map(
                        all.stream().filter(group -> rows(group) <= maxSorted).toList(),
                        group -> Tally.of(read(group, folder, column), maxListed))
                .iterator();
        return all.stream()
                .map(group -> rows(group) <= maxSorted ? List.of(small.next()) : byRange(group, column, maxListed))
                .toList();
    }

    private List<Tally> byRange(List<RowHashes> group, RowHashes.Of column, int maxListed) {
        StoragePath folder = data;
        int ranges = (int) (rows(group) / maxSorted + 1);
        List<List<Slice>> files = parallel.map(
                StagedBatch.chunks(group, RowHashes::rows, ranges),
                chunk -> writeSorted(read(chunk, folder, column).toArray(), ranges, folder));
        List<Tally> tallies = parallel.map(
                IntStream.range(0, ranges)
                        .mapToObj(range -> files.stream()
                                .map(file -> file.get(range))
                                .filter(slice -> slice.count() > 0)
                                .toList())
                        .toList(),
                slices -> Tally.of(slices.stream().flatMapToLong(slice -> slice.read(folder)), maxListed));
        files.forEach(file -> folder.child(file.get(0).file()).delete());
        return tallies;
    }

    /** Gives the file's slice of each range. A hash is written twice at most, so that no range grows with one repeated key. */
    private static List<Slice> writeSorted(long[] hashes, int ranges, StoragePath folder) {
        Arrays.sort(hashes);
        String file = UUID.randomUUID() + ".sorted";
        int[] counts = new int[ranges];
        try (BufferedSink out = Okio.buffer(Okio.sink(folder.child(file).create()))) {
            out.writeByte(StoredJson.FORMAT);
            for (int i = 0; i < hashes.length; i++) {
                if (i < 2 || hashes[i] != hashes[i - 2]) {
                    out.writeLong(hashes[i]);
                    counts[(int) ((((hashes[i] >> 32) - Integer.MIN_VALUE) * ranges) >> 32)]++;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<Slice> slices = new ArrayList<>();
        long first = 0;
        for (int count : counts) {
            slices.add(new Slice(file, first, count));
            first += count;
        }
        return slices;
    }

    private static LongStream read(List<RowHashes> hashes, StoragePath folder, RowHashes.Of column) {
        return hashes.stream().flatMapToLong(each -> Arrays.stream(each.read(folder, column)));
    }

    private static long rows(List<RowHashes> hashes) {
        return hashes.stream().mapToLong(RowHashes::rows).sum();
    }
}
