package dev.saltworks.run;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.lake.Revision;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.spec.NestedTable;
import dev.saltworks.spec.RecordMarks;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.staging.Checksums;
import dev.saltworks.staging.Parallel;
import dev.saltworks.staging.Segment;
import dev.saltworks.staging.SegmentWriter;
import dev.saltworks.staging.StagedBatch;
import dev.saltworks.staging.StagedReader;
import dev.saltworks.staging.StagingArea;
import dev.saltworks.state.Interval;
import dev.saltworks.state.JobState;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import dev.saltworks.write.DeleteGuard;
import dev.saltworks.write.RowLayout;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Makes a nested table agree with its parent table. Each parent row stores a hash of its key and its list, and the list's rows
 * store the same hash. Rows whose hash no parent has are deleted, and missing lists are taken from the parent's staged
 * records. Staging keeps those records until this has succeeded, so it can be repeated after a kill at any point.
 */
final class NestedTableSync {
    /** The member of the nested table's state that names the parent's revision which it agrees with. */
    private static final String NOTE = "follows";

    private final StreamRun parent;
    private final NestedTable table;
    private final List<StagingArea> held;
    private final Destination to;

    private record Found(Segment rows, List<Long> listHashes) implements Serializable {}

    private NestedTableSync(StreamRun parent, NestedTable table, List<StagingArea> held, Destination to) {
        this.parent = parent;
        this.table = table;
        this.held = held;
        this.to = to;
    }

    /**
     * Syncs each of a stream's nested tables, even if the stream's run failed.
     *
     * @param parentIsSettled false after a failure, which may have left a commit that the next run completes. The
     *     staged lists are then kept for it
     */
    static void runAll(StreamRun parent, boolean parentIsSettled) {
        Planning planning = parent.planning();
        StreamSpec spec = planning.spec();
        List<StagingArea> held = StagingArea.all(parent.staging().root()).stream()
                .filter(area -> area.isHeldBy(spec.name()))
                .toList();
        Optional<Revision> revision = spec.columns().nested().isEmpty()
                ? Optional.empty()
                : parent.writer().asset().active();
        boolean agree = true;
        for (NestedTable table :
                revision.isEmpty() ? List.<NestedTable>of() : spec.columns().nested()) {
            IngestRequest request = planning.request().writing(table.specWithin(spec));
            Json result;
            try {
                result = parent.source().locked(planning.platform(), request, (writer, staging, record) -> {
                    Destination to = new Destination(
                            planning.platform(),
                            request,
                            parent.application(),
                            List.of(revision.get().path()),
                            writer,
                            record,
                            parent.parallel());
                    new NestedTableSync(parent, table, held, to)
                            .follow(
                                    revision.get(),
                                    StagingArea.of(staging.root(), spec.name(), "")
                                            .data());
                });
            } catch (RefusedException | FailedException | UncheckedIOException e) {
                // The parent is published by now, and would only warn of this.
                result = RunRecord.failedResult(
                        request,
                        e instanceof RefusedException refused ? refused.faults() : List.of(FailedException.explain(e)));
            }
            parent.record().addNested(table.path(), result);
            agree &= result.get("errors").items().isEmpty();
        }
        if (agree && parentIsSettled) {
            held.forEach(StagingArea::release);
        }
    }

    private void follow(Revision revision, StoragePath folder) {
        StreamSpec spec = to.request().spec();
        JobState state =
                to.writer().asset().state(spec.name()).map(JobState::fromJson).orElse(JobState.NEW);
        JobState next =
                state.noting(NOTE, revision.path() + " " + revision.provenance().runId());
        if (next.equals(state)) {
            return;
        }
        long[] listHashes = parentHashes();
        BitSet stored = new BitSet();
        List<Segment> segments = new ArrayList<>();
        if (to.writer().rows() > 0) {
            segments.add(SegmentWriter.stage(folder, spec.write(), out -> compare(listHashes, stored, out)));
        }
        long[] missingHashes = IntStream.range(0, listHashes.length)
                .filter(index -> !stored.get(index))
                .mapToLong(index -> listHashes[index])
                .toArray();
        for (StagingArea area : missingHashes.length == 0 ? List.<StagingArea>of() : held) {
            for (Found found : stageRows(
                    area,
                    area.isHeldOnlyBy(parent.record().runId()),
                    missingHashes,
                    table.path(),
                    spec.write(),
                    folder,
                    to.parallel())) {
                segments.add(found.rows());
                found.listHashes().forEach(list -> stored.set(Arrays.binarySearch(listHashes, list)));
            }
        }
        if (stored.cardinality() < listHashes.length) {
            throw new FailedException(
                    "The lists of " + (listHashes.length - stored.cardinality()) + " rows of "
                            + revision.path().withoutRevision() + " are not in " + spec.asset()
                            + ", which has been deleted or restored, or whose staged rows are damaged. Run the stream once with --full.");
        }
        StagedBatch batch = StagedBatch.of(
                folder,
                new WorkUnit(Unit.NONE, new Interval(0, to.request().now().toEpochMilli())),
                segments);
        DeleteGuard deletes =
                new DeleteGuard(spec, state, List.of(), Map.of(), DeleteGuard.Others.NONE, to.record()::warn);
        parent.source()
                .inTurn(
                        to.writer().rows() + batch.rows(),
                        () -> new BatchCommit(to, batch, deletes, Map.of(), () -> {})
                                .commit(next, JobState::toJson, true));
    }

    /** The hashes in the parent's rows, sorted. */
    private long[] parentHashes() {
        LiveRows rows = new LiveRows(parent.writer(), parent.planning().spec());
        LongStream.Builder hashes = LongStream.builder();
        rows.forEach(Set.of(table.hashColumn()), row -> true, row -> {
            if (rows.layout.get(row, table.hashColumn()) instanceof Long hash) {
                hashes.add(hash);
            }
        });
        return hashes.build().sorted().distinct().toArray();
    }

    /** Notes which of the lists the nested table has, and gives a tombstone for each of its other rows. */
    private void compare(long[] listHashes, BitSet stored, Consumer<Map<String, Object>> tombstones) {
        LiveRows rows = new LiveRows(to.writer(), to.request().spec());
        RowLayout layout = rows.layout;
        rows.forEach(
                layout.keyColumnsAnd(MetadataColumns.LIST_HASH),
                row -> indexOf(row, layout, listHashes) < 0
                        || Long.valueOf(0).equals(layout.get(row, MetadataColumns.INDEX)),
                row -> {
                    int index = indexOf(row, layout, listHashes);
                    if (index < 0) {
                        tombstones.accept(layout.tombstoneOf(row));
                    } else {
                        stored.set(index);
                    }
                });
    }

    private static int indexOf(Object[] row, RowLayout layout, long[] listHashes) {
        return layout.get(row, MetadataColumns.LIST_HASH) instanceof Long hash
                ? Arrays.binarySearch(listHashes, hash)
                : -1;
    }

    private static List<Found> stageRows(
            StagingArea area,
            boolean isOwn,
            long[] wanted,
            String path,
            WriteSpec write,
            StoragePath folder,
            Parallel parallel) {
        StoragePath data = area.data();
        List<Segment> all = area.held();
        // Files that this run has staged have just been read for the parent.
        Set<String> damaged =
                isOwn ? Set.of() : Checksums.damaged(data, all.stream().flatMap(Segment::files), parallel);
        List<Segment> intact = all.stream()
                .filter(segment -> segment.files().noneMatch(damaged::contains))
                .toList();
        StagedBatch records = StagedBatch.of(data, new WorkUnit(Unit.NONE, Interval.ALL_TIME), intact);
        return parallel.map(records.tasks(), parts -> {
            List<Long> found = new ArrayList<>();
            Segment segment = SegmentWriter.stage(
                    folder,
                    write,
                    out -> StagedReader.forEach(data, parts, staged -> {
                        List<Map<String, Object>> rows = RecordMarks.nestedRows(staged.record(), path);
                        if (!rows.isEmpty()
                                && rows.get(0).get(MetadataColumns.LIST_HASH) instanceof Long hash
                                && Arrays.binarySearch(wanted, hash) >= 0) {
                            found.add(hash);
                            rows.forEach(out);
                        }
                    }));
            return new Found(segment, found);
        });
    }
}
