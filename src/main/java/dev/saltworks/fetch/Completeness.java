package dev.saltworks.fetch;

import dev.saltworks.job.Job;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.WorkUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Judges whether a work unit that has been read to its end has all of its rows.
 *
 * <p>A source that changes under its pages shifts rows past the reader. That shows as a total that changes, or as rows
 * that come twice in place of the ones that were missed. The query is then read once more, and the unit fails if it is short
 * again. A second reading that equals the first shows a source that stands still, and really repeats a key.
 */
final class Completeness {
    private final Job job;
    private final Consumer<String> warn;

    /** The different keys of a query, and its different whole rows, which are counted only in a second reading. */
    record Count(long keys, long rows) {}

    Completeness(Job job, Consumer<String> warn) {
        this.job = job;
        this.warn = warn;
    }

    /** Of the queries that need it. */
    Map<QueryProgress, Count> count(Distinct distinct, List<QueryProgress> queries) {
        List<QueryProgress> counted = queries.stream().filter(this::needsCount).toList();
        Map<QueryProgress, Long> rows = count(
                distinct,
                counted.stream().filter(query -> query.firstDigest != null).toList(),
                Marks.Of.ROW);
        Map<QueryProgress, Count> counts = new HashMap<>();
        count(distinct, counted, Marks.Of.KEY)
                .forEach((query, keys) -> counts.put(query, new Count(keys, rows.getOrDefault(query, query.rows()))));
        return counts;
    }

    private static Map<QueryProgress, Long> count(Distinct distinct, List<QueryProgress> queries, Marks.Of column) {
        long[] found =
                distinct.count(queries.stream().map(query -> query.segments).toList(), column);
        return IntStream.range(0, found.length).boxed().collect(Collectors.toMap(queries::get, index -> found[index]));
    }

    /** One page cannot shift, and with neither a total nor keys there is nothing to hold a count against. */
    private boolean needsCount(QueryProgress query) {
        boolean shifts =
                job.paging().style().isPositional() && !job.table().keys().isEmpty();
        return query.segments.stream()
                                .filter(segment -> segment.rows() > 0)
                                .mapToLong(Segment::pages)
                                .sum()
                        > 1
                && (query.hasTotal() || shifts);
    }

    /** Marks the unit as checked or failed, or has some of it read again. The counts are of the queries that need one. */
    void judge(WorkUnit work, UnitProgress unit, Map<QueryProgress, Count> counts) {
        Map<QueryProgress, String> doubts = new LinkedHashMap<>();
        for (QueryProgress query : unit.queries) {
            Count distinct = counts.getOrDefault(query, new Count(query.rows(), query.rows()));
            doubt(work, query, distinct).ifPresent(doubt -> doubts.put(query, doubt));
        }
        // Without keys, parts that overlap would store their common rows twice.
        boolean partsDiffer = unit.wholeTotal >= 0
                && (unit.rows() < unit.wholeTotal || (job.table().keys().isEmpty() && unit.rows() > unit.wholeTotal));
        String parts = "its parts have " + unit.rows() + " rows, and the total of the whole was " + unit.wholeTotal;
        unit.stable = doubts.isEmpty() && !partsDiffer && unit.queries.stream().noneMatch(QueryProgress::totalChanged);

        if (!job.paging().exactTotal()) {
            doubts.values().stream()
                    .findFirst()
                    .or(() -> Optional.of(parts).filter(text -> partsDiffer))
                    .ifPresent(doubt ->
                            warn.accept(work + ": rows may be missing, as " + doubt + " (sw.total.check=warn)."));
        } else if (!doubts.isEmpty()) {
            doubts.entrySet().stream()
                    .filter(doubt -> doubt.getKey().firstDigest != null)
                    .findFirst()
                    .ifPresentOrElse(
                            doubt -> fail(work, unit, doubt.getValue()),
                            () -> doubts.keySet().forEach(unit::readAgain));
            return;
        } else if (partsDiffer && unit.earlierTotal < 0) {
            // Unless the cap forces it, the second reading is not cut, and so needs no trust in the bounds.
            unit.earlierTotal = unit.wholeTotal;
            unit.uncut = job.paging().cap() == Long.MAX_VALUE;
            unit.restart(Query.whole(work, job));
            return;
        } else if (partsDiffer
                && (unit.earlierTotal == unit.wholeTotal || job.table().keys().isEmpty())) {
            fail(work, unit, parts);
            return;
        } else if (partsDiffer) {
            warn.accept(work + ": rows left the window while it was read; " + parts
                    + ". Each part is whole by its own total.");
        }

        if (unit.rows() < job.limits().leastRecords()) {
            unit.fail(
                    Query.whole(work, job),
                    "ms.work.unit.min.records: " + unit.rows() + " records came, and the job asks" + " for at least "
                            + job.limits().leastRecords() + ". Run it again when the source has them.");
        } else {
            unit.checked = true;
        }
    }

    private void fail(WorkUnit work, UnitProgress unit, String doubt) {
        unit.fail(
                Query.whole(work, job),
                "The rows do not add up, on a second reading too: " + doubt + ". If the source"
                        + " is changing, use smaller windows and sort by a field that is not; if its total is an estimate or rows"
                        + " repeat, set sw.total.check=warn; if it caps its results, set sw.result.cap.");
    }

    private Optional<String> doubt(WorkUnit work, QueryProgress query, Count distinct) {
        boolean second = query.firstDigest != null;
        boolean repeated = Long.valueOf(query.digest()).equals(query.firstDigest);
        long rows = query.rows();
        long expected = query.hasTotal() ? query.highestTotal : rows;
        boolean keyed = !job.table().keys().isEmpty();
        // Without keys, a row that shifted into the next page would be stored twice.
        if (query.totalChanged() && (!second || distinct.keys() < expected || (!keyed && distinct.keys() < rows))) {
            return Optional.of("the total changed from " + query.lowestTotal + " to " + query.highestTotal
                    + " or back between pages, and " + distinct.keys() + " distinct rows came");
        }
        if (distinct.keys() >= expected) {
            return Optional.empty();
        }
        if (repeated && keyed && (!query.hasTotal() || distinct.rows() >= expected)) {
            if (distinct.rows() < rows) {
                warn.accept(
                        work + ": some rows came twice, in two readings alike. Unless the source has them twice, its"
                                + " order is unstable and others are missing: sort by a unique field.");
            }
            return Optional.empty();
        }
        return Optional.of(distinct.keys() + " distinct rows came, "
                + (query.hasTotal() ? "and the total is " + expected : "in pages that held " + rows));
    }
}
