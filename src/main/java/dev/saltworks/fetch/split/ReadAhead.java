package dev.saltworks.fetch.split;

import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.LoopGuard;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.plan.Position;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads later offsets or page numbers of one query at once, where no total says that they exist, or where
 * pages overlap so that every seam must be checked.
 *
 * <p>The head is the fragment that has everything before it. A stretch ahead starts with the last row or page of the one
 * before, and becomes the head only if those are the same in both. So the end, any error and any shift are all judged by
 * the head, as by a reader in order, and what does not join it is discarded. Nothing here is journalled.
 *
 * @param <R> what was read of a stretch
 */
public final class ReadAhead<R extends ReadAhead.Result> {
    /** A query with fewer pages costs no extra request. */
    static final int FIRST_PAGES = 12;

    /** With fewer pages left, one stretch would have them all. */
    private static final int MIN_COUNTED_PAGES = 4;

    /** After a seam that did not match, so many pages are read in order for each that a total let us waste. */
    private static final int PAGES_PER_WASTED = 4;

    /** Each stretch in flight may be a request past the end, so there is one for so many pages that the run has read. */
    private static final int PAGES_PER_GUESS = 10;

    /** Overlaps are held to one row in so many, once a query is long. */
    private static final int ROWS_PER_OVERLAP = 16;

    /** The last stretches end at different times, so all in flight together are this part of what has been read. */
    private static final int TAIL = 8;

    private static final int MAX_PAGES = 64;

    /** So many seams that match make up for one that did not. */
    private static final int JOINS_PER_SETBACK = 64;

    private final NavigableMap<Long, Ahead<R>> ahead = new TreeMap<>();
    private final Set<Long> seams = new HashSet<>();
    private boolean byRow;
    private Fragment head;

    /** Set while the head waits for the stretch that follows it. */
    private Stretch.@Nullable Ends waiting;

    /** The index at which the next stretch would start; open while the head is not bounded. */
    private long frontier = Fragment.OPEN;

    private long resumeAt;
    private int setbacks;

    /** What a connection made of a stretch. */
    public interface Result {
        /** Null if the query ended there. */
        @Nullable
        Fragment rest();

        Stretch.Ends ends();

        boolean failed();
    }

    /** A stretch ahead, to be handed to a connection. */
    public record Guess(Fragment fragment, Stretch stretch) {}

    private record Ahead<R>(Guess guess, @Nullable R result) {}

    /** One row makes a seam only if it has a key, and any offset can be asked for. */
    public ReadAhead(Fragment head, boolean keyed) {
        this.head = head;
        this.byRow = keyed && head.at().offset() != null;
        this.resumeAt = head.isCounted() ? 0 : FIRST_PAGES;
    }

    /** Whether a fragment has no other way to be cut, and has given enough full pages or has a total that promises them. */
    public static boolean suits(Fragment fragment, Splitter splitter) {
        Position at = fragment.at();
        boolean isLong = fragment.total() == null
                ? at.pages() >= FIRST_PAGES
                        && at.rows() > 0.9 * at.pages() * (fragment.step() - (splitter.overlaps() ? 1 : 0))
                : fragment.anchors() != null && fragment.pagesLeft() >= MIN_COUNTED_PAGES;
        return splitter.byPosition() && isLong && splitter.way(fragment).isEmpty();
    }

    /** How far the head is read this time. It is bounded only if others may follow it. */
    public Stretch forHead(boolean connectionsAreFree, int connections) {
        if (!ahead.isEmpty()) {
            return new Stretch(0, ahead.firstKey(), resumeAt);
        }
        boolean bounded = connectionsAreFree && head.at().pages() >= resumeAt;
        frontier = bounded ? head.at().index() + pages(connections) * perPage() : Fragment.OPEN;
        return new Stretch(0, frontier, resumeAt);
    }

    private long perPage() {
        return head.at().offset() == null ? 1 : head.step() - (head.anchors() == null ? 0 : 1);
    }

    private long pages(int connections) {
        long read = head.at().pages();
        if (head.isCounted()) {
            return (long) Math.min(MAX_PAGES, Math.max(2, Math.min((double) read, head.pagesLeft() / 2) / connections));
        }
        long forOverlap = Math.min(read / 4, byRow ? ROWS_PER_OVERLAP / head.step() + 1 : ROWS_PER_OVERLAP);
        return Math.min(MAX_PAGES, Math.max(Math.max(2, forOverlap), read / TAIL / connections));
    }

    /** The next stretch ahead, unless enough are in flight or one seems to have met the end. */
    public Optional<Guess> next(long runPages, int connections, long cap) {
        long read = head.at().pages();
        long inFlight =
                ahead.values().stream().filter(each -> each.result() == null).count();
        if (frontier == Fragment.OPEN
                || (head.total() == null
                        ? inFlight >= Math.min(read, Math.max(read, runPages) / PAGES_PER_GUESS)
                        : frontier >= head.total() || ahead.size() >= 2 * connections)
                || ahead.values().stream().anyMatch(each -> each.result() != null && mayBeTheEnd(each.result()))) {
            return Optional.empty();
        }
        long from = frontier - (byRow ? 1 : perPage());
        long pages = pages(connections) + (byRow ? 0 : 1);
        Position at = head.at().atIndex(from, head.step());
        if (at.rows() + pages * head.step() >= cap) {
            return Optional.empty();
        }
        Guess guess = new Guess(
                new Fragment(
                        head.query(),
                        at,
                        Fragment.OPEN,
                        head.step(),
                        null,
                        null,
                        0,
                        false,
                        LoopGuard.NEW,
                        PageSeam.START,
                        null),
                new Stretch(
                        byRow ? 1 : Stretch.WHOLE_PAGE,
                        (head.anchors() == null ? from : frontier) + pages * perPage(),
                        resumeAt));
        ahead.put(frontier, new Ahead<>(guess, null));
        frontier = guess.stretch().until();
        return Optional.of(guess);
    }

    private static boolean mayBeTheEnd(Result result) {
        return result.rest() == null || result.failed() || result.ends().first() == 0;
    }

    /** Whether a stretch ahead is still wanted. */
    public boolean awaits(Stretch stretch) {
        return entryOf(stretch).isPresent();
    }

    /** By identity, as a stretch that was discarded may be asked for again. */
    @SuppressWarnings("ReferenceEquality")
    private Optional<Map.Entry<Long, Ahead<R>>> entryOf(Stretch stretch) {
        return ahead.entrySet().stream()
                .filter(each -> each.getValue().guess().stretch() == stretch)
                .findFirst();
    }

    /**
     * Takes in what was read of the head, or of a stretch ahead.
     *
     * @param join is given each stretch that now follows the head, with that head
     * @return the head, if it is to be read on
     */
    public Optional<Fragment> report(Stretch stretch, R result, BiConsumer<Fragment, R> join) {
        if (stretch.isAhead()) {
            entryOf(stretch)
                    .ifPresent(entry -> ahead.put(
                            entry.getKey(), new Ahead<>(entry.getValue().guess(), result)));
        } else {
            moveHead(result);
        }
        while (waiting != null) {
            Ahead<R> next = ahead.get(head.at().index());
            if (next != null && next.result() == null) {
                break;
            }
            R read = next == null ? null : next.result();
            long end = byRow ? waiting.lastRow() : waiting.lastPage();
            waiting = null;
            ahead.headMap(head.at().index(), true).clear();
            // A seam that comes twice may be a loop, which only a reader in order can tell.
            if (read != null && end != 0 && read.ends().first() == end && seams.add(end)) {
                join.accept(head, read);
                moveHead(read);
                setbacks -= setbacks > 0 && seams.size() % JOINS_PER_SETBACK == 0 ? 1 : 0;
            } else {
                // A stretch that gave nothing is read in order, and those after it may still join.
                if (read != null && (read.ends().first() != 0 || seams.isEmpty())) {
                    setBack();
                }
                return Optional.of(head);
            }
        }
        return Optional.empty();
    }

    private void moveHead(R result) {
        Fragment rest = result.rest();
        if (rest == null) {
            discardAll();
        } else {
            head = rest;
            waiting = result.ends();
        }
    }

    /** The source has moved, or wants round offsets. Each time, twice as many pages are read in order before the next try. */
    private void setBack() {
        long wasted = head.isCounted() && isOpen() ? (long) head.pagesUpTo(frontier) : 0;
        discardAll();
        byRow &= !seams.isEmpty() || head.anchors() != null;
        resumeAt = head.at().pages() + Math.max(PAGES_PER_WASTED * wasted, 1L << Math.min(++setbacks, 40));
    }

    private void discardAll() {
        ahead.clear();
        frontier = Fragment.OPEN;
    }

    /** Whether {@link #next} can give anything before the head is handed out again. */
    public boolean isOpen() {
        return frontier != Fragment.OPEN;
    }

    public long pagesRead() {
        return head.at().pages();
    }
}
