package dev.saltworks.fetch;

import dev.saltworks.fetch.split.ReadAhead;
import dev.saltworks.plan.Anchors;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.staging.Segment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One query of a work unit: what it has staged, and what is left. It is journalled with its {@link UnitProgress}. */
final class QueryProgress {
    final Query query;
    final List<Segment> segments = new ArrayList<>();
    final List<Fragment> pending = new ArrayList<>();
    long lowestTotal = Long.MAX_VALUE;
    long highestTotal = -1;
    long firstPage;

    /** The digest of a first reading that came short; null while this is the first. */
    final @Nullable Long firstDigest;

    boolean totalFell;

    /** Null unless its pages overlap. */
    Anchors.@Nullable Continuity continuity;

    @Nullable
    TokenKind tokenKind;

    /** The segments of the reading before this one; null if there was none. */
    @Nullable
    List<Segment> earlier;

    /** Whether the earlier segments are published too, as the two readings differ and either may lack a row. */
    boolean keepsEarlier;

    /** How often it has been read again to confirm that rows are gone. */
    int confirmations;

    /** How often this run has had to start it over, as after a failed scroll request. */
    transient int restarts;

    /** Whether its fragments have been put into the queue. */
    transient boolean queued;

    /** Null until this run reads ahead in it. */
    transient @Nullable ReadAhead<FragmentReport> readAhead;

    QueryProgress(Fragment unread, @Nullable Long firstDigest) {
        this.firstDigest = firstDigest;
        this.query = unread.query();
        pending.add(unread);
    }

    /** A fresh reading that replaces this one, of the whole query or of one piece of it. */
    QueryProgress restarted(Fragment unread, @Nullable List<Segment> before) {
        QueryProgress fresh = new QueryProgress(unread, firstDigest);
        fresh.earlier = before;
        fresh.confirmations = confirmations;
        fresh.restarts = restarts;
        return fresh;
    }

    /** The next reading, after this one has come short or is to be confirmed. */
    QueryProgress followedBy(boolean confirmation) {
        QueryProgress next = new QueryProgress(Fragment.unread(query, 0), confirmation ? null : digest());
        next.earlier = List.copyOf(segments);
        next.confirmations = confirmations + (confirmation ? 1 : 0);
        return next;
    }

    boolean isReread() {
        return earlier != null || confirmations > 0;
    }

    List<Segment> earlier() {
        return earlier == null ? List.of() : earlier;
    }

    /** Whether a row that was there all along may have slipped between two pages, unseen. */
    boolean couldShift() {
        return pages() > 1 && (tokenKind == null || !tokenKind.cannotShift());
    }

    void saw(long total) {
        lowestTotal = Math.min(lowestTotal, total);
        highestTotal = Math.max(highestTotal, total);
    }

    boolean hasTotal() {
        return highestTotal >= 0;
    }

    /** Whether the source moved, and overlapping pages show that no row was missed for it. */
    boolean followedShifts() {
        return continuity == Anchors.Continuity.SHIFTED || (continuity == Anchors.Continuity.STEADY && totalChanged());
    }

    boolean totalChanged() {
        return hasTotal() && lowestTotal != highestTotal;
    }

    long digest() {
        return segments.stream().mapToLong(Segment::digest).sum();
    }

    long rows() {
        return segments.stream().mapToLong(Segment::rows).sum();
    }

    long pages() {
        return segments.stream().mapToLong(Segment::pages).sum();
    }
}
