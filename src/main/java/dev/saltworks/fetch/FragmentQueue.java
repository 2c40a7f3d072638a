package dev.saltworks.fetch;

import dev.saltworks.connector.RequestRunner;
import dev.saltworks.fetch.split.SplitPolicy;
import dev.saltworks.fetch.split.Splitter;
import dev.saltworks.plan.Fragment;
import dev.saltworks.spec.StreamSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;

/**
 * The fragments of a fetch that wait for a connection, the heaviest first. A fragment is split here, as it is taken, if
 * it would keep the run waiting or is over the source's cap.
 */
final class FragmentQueue {
    private final StreamSpec spec;
    private final Splitter splitter;
    private final List<UnitProgress> units;
    private final BiConsumer<Integer, Splitter.Way> onFirstCut;
    private final PriorityQueue<Waiting> waiting = new PriorityQueue<>(Comparator.comparingDouble(Waiting::notBefore)
            .thenComparing(Waiting::awaitsCut)
            .thenComparingDouble(each -> -each.pages())
            .thenComparingInt(Waiting::unit)
            .thenComparingLong(Waiting::id));
    private double pages;
    private long ids;
    private SplitPolicy policy = new SplitPolicy(1, 0);

    /**
     * A fragment in the queue.
     *
     * @param unit its index in the plan
     * @param notBefore milliseconds into the fetch
     * @param awaitsCut such a fragment goes last, so that it is cut only once the sizes of the others are known
     */
    record Waiting(
            long id,
            int unit,
            QueryProgress query,
            Fragment fragment,
            double pages,
            double notBefore,
            boolean awaitsCut) {}

    FragmentQueue(StreamSpec spec, List<UnitProgress> units, BiConsumer<Integer, Splitter.Way> onFirstCut) {
        this.spec = spec;
        this.splitter = Splitter.of(spec);
        this.units = units;
        this.onFirstCut = onFirstCut;
    }

    /** Adds the fragments of those of a unit's queries that have not been here yet. One that has lost its place backs off first. */
    void addNewQueries(int unit, double now, double notBefore) {
        for (QueryProgress query : units.get(unit).queries) {
            if (!query.queued) {
                query.queued = true;
                double due = query.restarts > 0 ? now + RequestRunner.backoff(query.restarts - 1) : notBefore;
                query.pending.forEach(fragment -> add(unit, query, fragment, due));
            }
        }
    }

    void add(int unit, QueryProgress query, Fragment fragment, double notBefore) {
        boolean awaitsCut =
                !fragment.isUnread() && pieces(units.get(unit), query, fragment, policy, waiting.size() + 1) > 1;
        putBack(new Waiting(ids++, unit, query, fragment, fragment.pagesLeft(), notBefore, awaitsCut));
    }

    void putBack(Waiting fragment) {
        waiting.add(fragment);
        pages += fragment.pages();
    }

    /** Whether it still counts: its unit has not failed, and its query has not been replaced. */
    boolean isWanted(Waiting fragment) {
        return units.get(fragment.unit()).isActive()
                && units.get(fragment.unit()).queries.contains(fragment.query());
    }

    boolean isEmpty() {
        while (!waiting.isEmpty() && !isWanted(waiting.peek())) {
            pages -= waiting.remove().pages();
        }
        return waiting.isEmpty();
    }

    /**
     * Takes the first fragments that are due by some time, and splits those that are too large.
     *
     * @param pagesOut and {@code fragmentsOut} are the work that the same connections have in hand
     */
    List<Waiting> take(int most, double dueBy, int connections, double pagesOut, int fragmentsOut) {
        int fragments = waiting.size() + fragmentsOut;
        List<Waiting> taken = new ArrayList<>();
        double pagesTaken = pagesOut;
        policy = new SplitPolicy(connections, (pages + pagesTaken) / connections);
        while (taken.size() < most && !isEmpty() && waiting.element().notBefore() <= dueBy) {
            Waiting next = waiting.remove();
            pages -= next.pages();
            int pieces = pieces(units.get(next.unit()), next.query(), next.fragment(), policy, fragments);
            if (pieces > 1) {
                split(next, pieces);
            } else {
                taken.add(next);
                pagesTaken += next.pages();
            }
            policy = new SplitPolicy(connections, (pages + pagesTaken) / connections);
        }
        return taken;
    }

    private int pieces(UnitProgress unit, QueryProgress query, Fragment fragment, SplitPolicy balance, int fragments) {
        SplitPolicy allowed = spec.limits().splits() ? balance : new SplitPolicy(1, 0);
        return splitterOf(unit)
                .way(fragment)
                // A query that other fragments share cannot be swapped for new ones under them.
                .filter(way -> way == Splitter.Way.POSITION || query.pending.size() == 1)
                .map(way -> splitter.pieces(fragment, way, allowed, fragments, unit::longestFinishedQuery))
                .orElse(1);
    }

    private void split(Waiting whole, int wanted) {
        UnitProgress unit = units.get(whole.unit());
        Splitter.Way way = splitterOf(unit).way(whole.fragment()).orElseThrow();
        List<Fragment> pieces = splitter.cut(whole.fragment(), way, wanted);
        boolean first = unit.cutBy == null;
        List<QueryProgress> queries = unit.cut(whole.query(), whole.fragment(), way, pieces);
        for (int i = 0; i < pieces.size(); i++) {
            queries.get(i).queued = true;
            putBack(new Waiting(
                    ids++,
                    whole.unit(),
                    queries.get(i),
                    pieces.get(i),
                    pieces.get(i).pagesLeft(),
                    whole.notBefore(),
                    false));
        }
        if (first) {
            onFirstCut.accept(whole.unit(), way);
        }
    }

    Splitter splitterOf(UnitProgress unit) {
        return unit.splitter(splitter);
    }

    /** As of the last {@link #take}. */
    SplitPolicy policy() {
        return policy;
    }

    int size() {
        return waiting.size();
    }

    double pages() {
        return pages;
    }
}
