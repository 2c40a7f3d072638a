package dev.saltworks.fetch.split;

import dev.saltworks.plan.Fragment;
import java.io.Serializable;

/**
 * How far a fragment without a total is read while {@link ReadAhead} has others after it.
 *
 * @param overlap how many rows of its first page repeat the stretch before, and are not staged; 0 if it is read in order
 * @param until the {@link Position#index} at which it is handed back, or {@link Fragment#OPEN}
 * @param offerFrom the pages after which it is handed back for reading ahead, if connections are idle
 */
public record Stretch(long overlap, long until, long offerFrom) implements Serializable {
    /** An overlap of all that the first page has. */
    public static final long WHOLE_PAGE = Long.MAX_VALUE;

    /** For a fragment that is read in order to its end. */
    public static final Stretch ALL = new Stretch(0, Fragment.OPEN, ReadAhead.FIRST_PAGES);

    /** Whether it may lie past the end of its query, so that nothing counts until it has been joined. */
    public boolean isAhead() {
        return overlap > 0;
    }

    /** Of a fragment that is read over this stretch. */
    public double pagesLeft(Fragment fragment) {
        return until == Fragment.OPEN ? fragment.pagesLeft() : fragment.pagesUpTo(until);
    }

    /**
     * Hashes of the rows at a stretch's two ends; 0 where it has none.
     *
     * @param first of its overlap
     * @param lastRow and {@code lastPage} only if it was read up to {@link #until}
     */
    public record Ends(long first, long lastRow, long lastPage) implements Serializable {
        public static final Ends NONE = new Ends(0, 0, 0);
    }
}
