package dev.saltworks.plan;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The unread part of one query, or of a range of its pages, with an estimate of its size.
 *
 * @param end the {@link Position#index} at which another fragment takes over, or {@link #OPEN}
 * @param step the rows of a full page, as the source really returns them; 0 before the first
 * @param total the query's row count as the source last reported it; null if it has not
 * @param trail how the pages have moved through time; null if unknown
 * @param expected the estimated pages before any was read; 0 if unknown
 * @param weighed whether the source has been asked for the query's size
 * @param anchors null unless its pages overlap, and one has been read
 */
public record Fragment(
        Query query,
        Position at,
        long end,
        long step,
        @Nullable Long total,
        @Nullable PageTimeEstimate trail,
        double expected,
        boolean weighed,
        LoopGuard guard,
        PageSeam seam,
        @Nullable Anchors anchors)
        implements Serializable {
    public static final long OPEN = Long.MAX_VALUE;

    public Fragment {
        // Gson passes null for a journal entry without a seam.
        seam = Objects.requireNonNullElse(seam, PageSeam.START);
    }

    public static Fragment unread(Query query, double expected) {
        return new Fragment(
                query, Position.START, OPEN, 0, null, null, expected, false, LoopGuard.NEW, PageSeam.START, null);
    }

    /** The same unread fragment, with the pages that the source says it has. */
    public Fragment withEstimate(double pages) {
        return new Fragment(query, at, end, step, total, trail, pages, true, guard, seam, anchors);
    }

    /** The same fragment, whose next request may have reached the source before. */
    public Fragment asRepeated() {
        return isUnread() ? this : standingAt(at.asRepeated());
    }

    public Fragment standingAt(Position other) {
        return new Fragment(query, other, end, step, total, trail, expected, weighed, guard, seam, anchors);
    }

    /** The same fragment, whose pages overlap and have so many rows when they are full. */
    public Fragment anchoredBy(Anchors next, long pageSize, @Nullable Long reportedTotal) {
        return new Fragment(
                query,
                at,
                end,
                pageSize,
                reportedTotal == null ? total : reportedTotal,
                trail,
                expected,
                weighed,
                guard,
                seam,
                next);
    }

    /** Where its next request starts. */
    public Position asked() {
        return anchors == null ? at : at.movedBy(-Math.min(anchors.margin(), at.rows()));
    }

    public boolean isUnread() {
        return at.pages() == 0;
    }

    /** The same fragment, a page further on. */
    public Fragment movedTo(
            Position next,
            @Nullable Long reportedTotal,
            @Nullable PageTimeEstimate estimate,
            LoopGuard nextGuard,
            PageSeam nextSeam) {
        long rows = next.rows() - at.rows();
        return new Fragment(
                query,
                next,
                end,
                Math.max(step, rows),
                reportedTotal == null ? total : reportedTotal,
                estimate,
                expected,
                weighed,
                nextGuard,
                nextSeam,
                anchors);
    }

    /** Whether reading has begun, and neither a total nor the rows' times give an estimate of the size. */
    public boolean hasUnknownSize() {
        return !isUnread() && !isCounted() && (trail == null || !trail.isSteady());
    }

    public boolean isCounted() {
        return total != null && step > 0 && total > at.rows();
    }

    /** How many pages seem to be left; at least one. */
    public double pagesLeft() {
        double left;
        if (isUnread()) {
            left = expected;
        } else if (end != OPEN) {
            left = pagesUpTo(end);
        } else if (total != null && isCounted()) {
            left = (double) (total - at.rows()) / step;
        } else if (trail != null && trail.isSteady()) {
            left = trail.pagesAhead(query.time(), at.pages());
        } else {
            left = at.pages();
        }
        return Math.max(1, Math.ceil(left));
    }

    /** How many pages lie before a {@link Position#index}. */
    public double pagesUpTo(long index) {
        return (double) (index - at.index()) / (at.offset() == null ? 1 : step);
    }
}
