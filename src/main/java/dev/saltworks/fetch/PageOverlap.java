package dev.saltworks.fetch;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Page;
import dev.saltworks.plan.Anchors;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.Position;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Holds one page against the {@link Anchors} of the pages before it. */
record PageOverlap(StreamSpec spec, Page page, Fragment fragment) {
    private long size() {
        return page.body().records().size();
    }

    /** Whether the page was asked for from a row that has been read. */
    boolean isExpected() {
        return fragment.asked().rows() < fragment.at().rows();
    }

    /** Nothing if rows may lie between this page and the one before. */
    Optional<Anchors.Fit> fit() throws IOException {
        Anchors anchors = fragment.anchors();
        if (anchors == null || !isExpected() || page.status() != Page.Status.SOUND) {
            return Optional.of(new Anchors.Fit(
                    0, true, false, anchors == null ? Anchors.Continuity.STEADY : Anchors.Continuity.BROKEN));
        }
        long back = fragment.at().rows() - fragment.asked().rows();
        if (back == 1
                && anchors.misses() == 0
                && PageEdges.firstKeys(page, 1, spec).equals(List.of(anchors.lastKey()))) {
            return Optional.of(Anchors.Fit.exact(size()));
        }
        return anchors.fit(
                PageEdges.firstRows(page, size()),
                PageEdges.firstKeys(page, size(), spec),
                back,
                fragment.asked().rows() == 0);
    }

    /** The fragment after a page that did not fit. A total that has changed by over a page tells best where the rows have gone. */
    Fragment readingBack() {
        Anchors anchors = requireNonNull(fragment.anchors());
        long growth = page.total() == null || fragment.total() == null ? 0 : page.total() - fragment.total();
        Position at = Math.abs(growth) < fragment.step() || anchors.misses() > 0
                ? fragment.at()
                : fragment.at().movedBy(Math.max(growth, 1 - fragment.at().rows()));
        return checked(
                fragment.standingAt(at).anchoredBy(anchors.missed(fragment.step()), fragment.step(), page.total()));
    }

    /** Whether it has only known rows because no others follow. */
    boolean showsTheEnd(Anchors.Fit fit) {
        return isShortAndKnown(fit)
                && !isShortOfTotal()
                && ConnectorFactory.of(spec).paging().more() == null;
    }

    private boolean isShortAndKnown(Anchors.Fit fit) {
        return isExpected() && fit.known() == size() && size() < fragment.step();
    }

    boolean isShortOfTotal() {
        return page.total() != null && fragment.asked().rows() + size() < page.total();
    }

    /** The fragment that has moved past the page's first rows, with them as its anchors. Pages of one row cannot overlap. */
    Fragment anchor(Fragment moved, Anchors.Fit fit, long rows, List<Long> lastRows) throws IOException {
        long pageSize = Math.max(fragment.step(), size());
        if (rows == 0 || pageSize < 2) {
            return moved;
        }
        long lastKey = rows == size()
                ? PageEdges.keyHash(spec).applyAsLong(page.body().records().last())
                : PageEdges.firstKeys(page, rows, spec).get((int) rows - 1);
        Anchors next =
                Objects.requireNonNullElse(fragment.anchors(), Anchors.NONE).after(fit, lastRows, lastKey, pageSize);
        return checked(moved.anchoredBy(isShortAndKnown(fit) ? next.withoutMargin() : next, pageSize, null));
    }

    private static Fragment checked(Fragment next) {
        if (requireNonNull(next.anchors()).isLost()) {
            throw new FailedException(
                    "Paging makes no headway: the pages do not go on from the rows before them. Check that the source"
                            + " knows the offset by this name, and sort by a unique field. If it takes only round offsets, set "
                            + Setting.OVERLAP + "=false.");
        }
        return next;
    }
}
