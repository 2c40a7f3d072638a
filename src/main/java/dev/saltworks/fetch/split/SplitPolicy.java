package dev.saltworks.fetch.split;

import dev.saltworks.plan.Fragment;
import java.io.Serializable;

/**
 * Decides which fragments are worth cutting, and how finely, so that all connections end together.
 *
 * @param share the pages that each connection would read if the work that is left were spread evenly
 */
public record SplitPolicy(int connections, double share) implements Serializable {
    /** Pieces for each connection. More even out wrong estimates; each new query ends in a page that is half empty. */
    private static final int PIECES_PER_SHARE = 3;

    /** The least pages of a new query, which holds that half page to about 6% of the requests. */
    private static final int MIN_PIECE = 8;

    /** The pages after which an estimate from the rows' times is trusted. */
    public static final int PROBE_PAGES = 3;

    /** The pages that a fragment of unknown size reads before it is suspected of being huge. */
    public static final int LARGE_PAGES = 16;

    /** Whether there is so little work for each connection that a fragment should report its size as soon as it has an idea of it. */
    public boolean probes() {
        return share < PROBE_PAGES;
    }

    /** How many pieces to cut a fragment of estimated size into; 1 to leave it. */
    public int pieces(Fragment fragment, Splitter.Way way) {
        double left = fragment.pagesLeft();
        if (connections == 1 || fragment.hasUnknownSize() || left <= share / 2) {
            return 1;
        }
        if (way == Splitter.Way.POSITION) {
            return pieces(left, 1);
        }
        // The pages read so far are read again, which pays only if far more are left.
        long read = fragment.at().pages();
        boolean believed = fragment.isUnread() || fragment.isCounted() || read >= PROBE_PAGES;
        return believed && left >= read * (left > share ? 2 : 8) ? pieces(left, MIN_PIECE) : 1;
    }

    private int pieces(double left, int leastPiece) {
        double piece = Math.max(leastPiece, share / PIECES_PER_SHARE);
        return (int) Math.max(1, Math.min(Math.ceil(left / piece), Math.floor(left / leastPiece)));
    }

    /**
     * How many pieces to cut a fragment of unknown size into. It is cut only onto idle connections, and only once it
     * has far outlasted its finished siblings, because one that is about to end looks just the same.
     *
     * @param pending how many fragments are left in all
     * @param longestSibling the pages of the longest finished query of its work unit
     */
    int piecesOfUnknownSize(Fragment fragment, int pending, long longestSibling) {
        boolean suspect =
                fragment.hasUnknownSize() && fragment.at().pages() >= Math.max(LARGE_PAGES, 2 * longestSibling);
        return suspect ? Math.max(1, Math.min(connections / pending, 4 * LARGE_PAGES)) : 1;
    }
}
