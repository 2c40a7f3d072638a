package dev.saltworks.fetch;

import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.SplitPolicy;
import dev.saltworks.plan.Splitter;
import dev.saltworks.spec.StreamSpec;
import java.util.List;
import java.util.function.BiConsumer;

/** Between rounds, cuts the fragments that would keep the run waiting, and those that are over the source's cap. */
final class UnitSplitter {
    /** From one fragment at a time. An estimate can be wild, and what is still too large is cut again. */
    private static final int MAX_PIECES = 1024;

    /** Pieces are made this much smaller than the cap, since rows are never spread evenly. */
    private static final double HEADROOM = 1.5;

    private final StreamSpec spec;
    private final Splitter splitter;

    UnitSplitter(StreamSpec spec) {
        this.spec = spec;
        this.splitter = Splitter.of(spec);
    }

    Splitter splitterOf(UnitProgress unit) {
        return unit.splitter(splitter);
    }

    /** Cuts what is worth it, and returns the balance of the work afterwards. */
    SplitPolicy cut(List<UnitProgress> units, int connections, BiConsumer<Integer, Splitter.Way> told) {
        SplitPolicy policy = policy(units, connections);
        int pending = (int) units.stream().flatMap(UnitProgress::pending).count();
        for (int index = 0; index < units.size(); index++) {
            UnitProgress unit = units.get(index);
            Splitter allowed = splitterOf(unit);
            for (QueryProgress query : unit.isActive() ? List.copyOf(unit.queries) : List.<QueryProgress>of()) {
                for (Fragment fragment : List.copyOf(query.pending)) {
                    Splitter.Way way = allowed.way(fragment).orElse(null);
                    // A query that other fragments share cannot be swapped for new ones under them.
                    boolean free = way == Splitter.Way.POSITION || query.pending.size() == 1;
                    int pieces = way == null || !free ? 1 : pieces(unit, fragment, way, policy, pending);
                    if (way != null && pieces > 1) {
                        boolean first = unit.cutBy == null;
                        unit.cut(query, fragment, way, allowed.cut(fragment, way, Math.min(pieces, MAX_PIECES)));
                        if (first) {
                            told.accept(index, way);
                        }
                    }
                }
            }
        }
        return policy(units, connections);
    }

    private static SplitPolicy policy(List<UnitProgress> units, int connections) {
        return SplitPolicy.of(connections, units.stream().flatMap(UnitProgress::pending));
    }

    private int pieces(UnitProgress unit, Fragment fragment, Splitter.Way way, SplitPolicy policy, int pending) {
        int forSpeed = !spec.limits().splits()
                ? 1
                : fragment.hasUnknownSize()
                        ? policy.piecesOfUnknownSize(fragment, pending, unit.longestFinishedQuery())
                        : policy.pieces(fragment, way);
        if (!splitter.isAtCap(fragment)) {
            return forSpeed;
        }
        double rows = fragment.at().rows() + fragment.pagesLeft() * fragment.step();
        int most = fragment.total() == null ? SplitPolicy.LARGE_PAGES : MAX_PIECES;
        return Math.max(forSpeed, (int) Math.max(2, Math.min(most, Math.ceil(rows * HEADROOM / splitter.cap()))));
    }
}
