package dev.saltworks.plan;

import dev.saltworks.state.Interval;
import java.io.Serializable;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a query's remaining pages from the record times of the pages so far. It is only a hint, and never taken as
 * proof that the source sorts by time.
 *
 * @param origin the middle of the first page
 * @param page the time that the last page spanned
 * @param stride how far in time the last page moved on
 * @param direction 1 or -1 while the pages move steadily through time, else 0
 */
public record PageTimeEstimate(long origin, Interval page, long stride, int direction) implements Serializable {
    /** A page that spans over 1/NARROW of its query gives no estimate: the query is small, or not sorted by time. */
    private static final int NARROW = 4;

    /** A stride within this factor of the average is noise; beyond it, the density has changed. */
    private static final int NOISE = 4;

    /** The estimate after one more page, from a sample of its rows' times in page order. */
    public static PageTimeEstimate after(@Nullable PageTimeEstimate before, long pages, long[] times, Interval query) {
        Interval page = new Interval(
                LongStream.of(times).min().orElseThrow(),
                LongStream.of(times).max().orElseThrow());
        long middle = page.low() + page.length() / 2;
        if (before == null) {
            return new PageTimeEstimate(middle, page, page.length(), Long.signum(times[times.length - 1] - times[0]));
        }
        long moved = middle - (before.page.low() + before.page.length() / 2);
        boolean steady = pages <= 2 || Long.signum(moved) == before.direction;
        boolean narrow = page.length() < query.length() / NARROW;
        return new PageTimeEstimate(
                before.origin,
                page,
                Math.max(page.length(), Math.abs(moved)),
                steady && narrow ? Long.signum(moved) : 0);
    }

    public boolean isSteady() {
        return direction != 0 && stride > 0;
    }

    /** The part of the query's time that the pages have not reached yet. */
    public Interval ahead(Interval query) {
        return direction > 0 ? new Interval(page.high(), query.high()) : new Interval(query.low(), page.low());
    }

    double pagesAhead(Interval query, long pagesRead) {
        double average = pagesRead < 2 ? stride : Math.abs(page.low() + page.length() / 2.0 - origin) / (pagesRead - 1);
        boolean usual = stride < average * NOISE && average < (double) stride * NOISE;
        return Math.max(0, ahead(query).length()) / (usual ? average : stride);
    }
}
