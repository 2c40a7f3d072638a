package dev.saltworks.fetch.split;

import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.plan.PageTimeEstimate;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.spec.ConnectorOptions;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Tick;
import dev.saltworks.state.Interval;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;

/**
 * Cuts a fragment into pieces that hold the same rows.
 *
 * <p>Pieces by position go on from where the fragment stands. Pieces by time or by range are new queries that tile
 * the old one, whose pages so far are then void.
 *
 * @param overlaps whether pages overlap. A query with a total is then left to {@link ReadAhead}, which checks its seams
 */
public record Splitter(boolean byPosition, boolean byTime, boolean byRange, boolean overlaps, Tick tick, long cap)
        implements Serializable {
    /** From one fragment at a time. An estimate can be wild, and what is still too large is cut again. */
    private static final int MAX_PIECES = 1024;

    /** Pieces are made this much smaller than the cap, since rows are never spread evenly. */
    private static final double HEADROOM = 1.5;

    public enum Way {
        POSITION,
        TIME,
        RANGE
    }

    public static Splitter of(StreamSpec spec) {
        ConnectorOptions.Capabilities declared = spec.connector().capabilities();
        return new Splitter(
                declared.isPositional(),
                declared.narrows() && spec.cutsByTime(),
                declared.narrows() && spec.parameters().idRange() != null,
                declared.overlaps(),
                spec.planSpec().tick(),
                declared.cap());
    }

    public Splitter withoutTime() {
        return new Splitter(byPosition, false, byRange, overlaps, tick, cap);
    }

    /** Whether its query has as many rows as the source will give, so that some may be held back. */
    public boolean isAtCap(Fragment fragment) {
        return fragment.at().rows() >= cap || (fragment.total() != null && fragment.total() >= cap);
    }

    /** The cheapest way to cut it, if there is one. */
    public Optional<Way> way(Fragment fragment) {
        if (byPosition && fragment.isCounted() && !isAtCap(fragment)) {
            return overlaps ? Optional.empty() : Optional.of(Way.POSITION);
        }
        if (fragment.end() != Fragment.OPEN) {
            return Optional.empty();
        }
        Interval time = fragment.query().time();
        if (byTime && tick.ceil(time.low() + 1) < time.high()) {
            return Optional.of(Way.TIME);
        }
        return byRange && fragment.query().ids().length() > 1 ? Optional.of(Way.RANGE) : Optional.empty();
    }

    /**
     * How many pieces a fragment should become: to keep all connections busy, or to get under the source's cap. 1 leaves it whole.
     *
     * @param fragments how many are left in all
     * @param longestSibling the pages of the longest finished query of its work unit
     */
    public int pieces(Fragment fragment, Way way, SplitPolicy policy, int fragments, LongSupplier longestSibling) {
        int forSpeed = fragment.hasUnknownSize()
                ? policy.piecesOfUnknownSize(fragment, fragments, longestSibling.getAsLong())
                : policy.pieces(fragment, way);
        double rows = fragment.at().rows() + fragment.pagesLeft() * fragment.step();
        int most = fragment.total() == null ? SplitPolicy.LARGE_PAGES : MAX_PIECES;
        int forCap = isAtCap(fragment) ? (int) Math.max(2, Math.min(most, Math.ceil(rows * HEADROOM / cap))) : 1;
        return Math.min(MAX_PIECES, Math.max(forSpeed, forCap));
    }

    /** About this many pieces of equal cost, in order. By time or range there are at least two. */
    public List<Fragment> cut(Fragment fragment, Way way, int pieces) {
        return switch (way) {
            case POSITION -> byPosition(fragment, pieces);
            case TIME -> byTime(fragment, pieces);
            case RANGE -> byRange(fragment, pieces);
        };
    }

    private static List<Fragment> byPosition(Fragment fragment, int wanted) {
        long pages = (long) fragment.pagesLeft();
        long pieces = Math.min(wanted, pages);
        List<Fragment> cut = new ArrayList<>();
        for (long i = 0; i < pieces; i++) {
            Position from = fragment.at().skip(pages * i / pieces, fragment.step());
            long end = i == pieces - 1
                    ? fragment.end()
                    : fragment.at()
                            .skip(pages * (i + 1) / pieces, fragment.step())
                            .index();
            cut.add(new Fragment(
                    fragment.query(),
                    from,
                    end,
                    fragment.step(),
                    fragment.total(),
                    null,
                    0,
                    false,
                    fragment.guard(),
                    PageSeam.START,
                    null));
        }
        return cut;
    }

    /** Where the pages show which time is still ahead, the cuts go there; what was read joins the nearest piece. */
    private List<Fragment> byTime(Fragment fragment, int pieces) {
        Interval time = fragment.query().time();
        PageTimeEstimate trail = fragment.trail();
        Interval dense = trail != null && trail.isSteady() ? trail.ahead(time).clip(time) : time;
        List<Interval> parts = tile(time, dense, pieces, tick::floor);
        if (parts.size() < 2) {
            parts = tile(time, time, pieces, tick::ceil);
        }
        if (parts.size() < 2) {
            long edge = tick.ceil(time.low() + 1);
            parts = List.of(new Interval(time.low(), edge), new Interval(edge, time.high()));
        }
        Function<Interval, Query> query =
                part -> new Query(part, fragment.query().ids());
        if (dense.equals(time)) {
            return queries(fragment, parts, query);
        }
        // One piece reads all those pages again. Weighed like the others, it could start last and end the fetch alone.
        Interval nearest = parts.get(dense.low() > time.low() ? 0 : parts.size() - 1);
        double ahead = fragment.pagesLeft() / parts.size();
        return parts.stream()
                .map(part -> Fragment.unread(
                        query.apply(part),
                        ahead + (part.equals(nearest) ? fragment.at().pages() : 0)))
                .toList();
    }

    private static List<Fragment> byRange(Fragment fragment, int pieces) {
        Interval ids = fragment.query().ids();
        return queries(
                fragment,
                tile(ids, ids, pieces, edge -> edge),
                part -> new Query(fragment.query().time(), part));
    }

    private static List<Fragment> queries(Fragment fragment, List<Interval> parts, Function<Interval, Query> query) {
        double each = fragment.hasUnknownSize() ? 0 : (fragment.at().pages() + fragment.pagesLeft()) / parts.size();
        return parts.stream()
                .map(part -> Fragment.unread(query.apply(part), each))
                .toList();
    }

    /** Tiles the whole, with edges spread evenly over the dense part of it. */
    private static List<Interval> tile(Interval whole, Interval dense, int wanted, LongUnaryOperator snap) {
        int pieces = Math.max(2, wanted);
        List<Interval> parts = new ArrayList<>();
        long low = whole.low();
        for (int i = 1; i < pieces; i++) {
            long length = dense.length();
            long edge = snap.applyAsLong(dense.low() + length / pieces * i + length % pieces * i / pieces);
            if (low < edge && edge < whole.high()) {
                parts.add(new Interval(low, edge));
                low = edge;
            }
        }
        parts.add(new Interval(low, whole.high()));
        return parts;
    }
}
