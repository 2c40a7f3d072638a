package dev.saltworks.plan;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is left to read of one query, or of one stretch of its pages, and what is known of its size.
 *
 * @param end the {@link Position#index} at which another fragment takes over, or {@link #OPEN}
 * @param step the rows of a full page, as the source really gives them; 0 before the first
 * @param total the query's rows as the source last said; null if it has not
 * @param expected the pages that it was thought to have before any was read; 0 for no idea
 * @param weighed whether the source has been asked for that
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
        PageSeam seam)
        implements Serializable {
    public static final long OPEN = Long.MAX_VALUE;

    public Fragment {
        // A journal need not have one.
        seam = Objects.requireNonNullElse(seam, PageSeam.START);
    }

    public static Fragment unread(Query query, double expected) {
        return new Fragment(query, Position.START, OPEN, 0, null, null, expected, false, LoopGuard.NEW, PageSeam.START);
    }

    /** The same unread fragment, with the pages that the source says it has. */
    public Fragment weighing(double pages) {
        return new Fragment(query, at, end, step, total, trail, pages, true, guard, seam);
    }

    /** The same fragment, whose next request may have reached the source before. */
    public Fragment asRepeated() {
        return isUnread()
                ? this
                : new Fragment(query, at.asRepeated(), end, step, total, trail, expected, weighed, guard, seam);
    }

    public boolean isUnread() {
        return at.pages() == 0;
    }

    /** The same fragment, a page further on. */
    public Fragment movedTo(
            Position next, @Nullable Long said, @Nullable PageTimeEstimate seen, LoopGuard marks, PageSeam ending) {
        long rows = next.rows() - at.rows();
        return new Fragment(
                query,
                next,
                end,
                Math.max(step, rows),
                said == null ? total : said,
                seen,
                expected,
                weighed,
                marks,
                ending);
    }

    /** Whether nothing but the pages read so far speaks of its size. */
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
            left = (double) (end - at.index()) / (at.offset() == null ? 1 : step);
        } else if (total != null && isCounted()) {
            left = (double) (total - at.rows()) / step;
        } else if (trail != null && trail.isSteady()) {
            left = trail.pagesAhead(query.time(), at.pages());
        } else {
            left = at.pages();
        }
        return Math.max(1, Math.ceil(left));
    }
}
