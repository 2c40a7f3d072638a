package dev.saltworks.fetch;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.NotReadyException;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.ProcessorPermit;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RequestRunner;
import dev.saltworks.fetch.split.ReadAhead;
import dev.saltworks.fetch.split.SplitAdvice;
import dev.saltworks.fetch.split.SplitPolicy;
import dev.saltworks.fetch.split.Splitter;
import dev.saltworks.fetch.split.Stretch;
import dev.saltworks.format.Overflow;
import dev.saltworks.plan.Anchors;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.plan.PageTimeEstimate;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.staging.CsvOrigin;
import dev.saltworks.state.Interval;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Reads one fragment page by page into staging, until it ends or is better handed back to the coordinator. */
public final class FragmentReader {
    /** A source that pages on past this is looping in a way that its hashes do not show. At 10 pages a second, 12 days. */
    static final long MAX_PAGES = 10_000_000;

    /** A filtered scan gives empty pages for a while, but not this many in a row. */
    private static final int MAX_EMPTY_PAGES = 1_000;

    private static final int MAX_WARNINGS = 10;

    private final ConnectionPool pool;
    private final StreamSpec spec;
    private final Assignment assignment;
    private final PageStager stager;
    private final double startAt;
    private final boolean probes;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final TreeSet<Long> totals = new TreeSet<>();
    private final Map<String, Type> types = new LinkedHashMap<>();
    final Credentials credentials;
    private volatile @Nullable Fragment rest;
    private @Nullable RuntimeException failure;
    private Stretch.Ends ends = Stretch.Ends.NONE;
    private Splitter splitter;
    private Page.Status status = Page.Status.SOUND;
    private long pages;
    private long firstPage;
    private long pause;
    private boolean totalFell;
    private Anchors.@Nullable Continuity continuity;

    /** Set if a stretch ahead has lost its place. Only the head knows enough rows to read back. */
    private boolean givesUp;

    private @Nullable TokenKind tokenKind;
    private CsvOrigin csv = CsvOrigin.NONE;
    private long requests;
    private long retries;
    private long began;
    private long ended;
    private boolean lastPageWasSlow;
    private volatile double pageBegan = Double.POSITIVE_INFINITY;

    /**
     * Reads nothing yet.
     *
     * @param assignedAt on the pool's clock
     */
    public FragmentReader(
            ConnectionPool pool,
            Assignment assignment,
            Credentials credentials,
            SplitPolicy policy,
            double assignedAt) {
        this.pool = pool;
        this.spec = pool.context.spec();
        this.assignment = assignment;
        this.credentials = credentials;
        this.probes = policy.probes() && assignment.fragment().isUnread();
        this.startAt = assignedAt + assignment.delay();
        this.stager = new PageStager(pool, assignment, this::warn);
        this.splitter = assignment.splitter();
        this.rest = assignment.fragment();
    }

    /** Reads until the fragment ends, fails or is to be handed back. It may be called again if it {@link #canGoOn}. */
    void read(Connector.PageReader reader, RequestRunner runner) throws IOException {
        requests -= runner.requests();
        retries -= runner.retries();
        began = began == 0 ? System.currentTimeMillis() + (long) Math.max(0, startAt - pool.clock.now()) : began;
        try {
            pool.clock.sleep(startAt - pool.clock.now());
            pageBegan = pool.clock.now();
            Fragment at = weighed(requireNonNull(rest), reader);
            boolean goesOn = at.weighed() == requireNonNull(rest).weighed() || !isWorthCutting(at, pool.policy());
            rest = at;
            while (goesOn && at != null) {
                // A guess may lie past the end, which some sources answer with a 500.
                runner.limitRetries(overlap() > 0 ? 1 : Integer.MAX_VALUE);
                try (Page page = reader.read(assignment.work(), at.query(), at.asked())) {
                    Fragment before = at;
                    at = page.body().records().overflow().isPresent()
                            ? take(page, before)
                            : ProcessorPermit.with(() -> take(page, before));
                }
                rest = at;
                lastPageWasSlow = pool.isSlow(pageMillis());
                pool.countPage(pageMillis());
                pageBegan = pool.clock.now();
                goesOn = at != null && !needsCoordinator(at) && !pool.wantsBack(this, isBetterCut(at));
            }
        } catch (NotReadyException e) {
            rest = requireNonNull(rest).standingAt(e.position());
            pause = e.pause().toMillis();
        } catch (FetchSuspendedException | RequestFailedException e) {
            failure = e;
        } catch (FailedException e) {
            // Made anew, since its cause need not be serializable, nor free of secrets.
            failure = new FailedException(credentials.secrets().redact(String.valueOf(e.getMessage())));
        }
        pageBegan = Double.POSITIVE_INFINITY;
        stager.endSegment();
        requests += runner.requests();
        retries += runner.retries();
        ended = System.currentTimeMillis();
    }

    /** Whether it was handed back although it could read on as it is. */
    public boolean canGoOn() {
        Fragment left = rest;
        return failure == null && left != null && pages > 0 && !needsCoordinator(left);
    }

    public boolean lastPageWasSlow() {
        return lastPageWasSlow;
    }

    /** Milliseconds since it was due to start. */
    public double age() {
        return pool.clock.now() - startAt;
    }

    /** How long it has waited for its present page. */
    double pageMillis() {
        return Math.max(0, pool.clock.now() - pageBegan);
    }

    double pagesLeft() {
        Fragment left = rest;
        return left == null ? 0 : assignment.stretch().pagesLeft(left);
    }

    /** Its next request, for a person. */
    String describe(Connector.PageReader reader) {
        Fragment left = Objects.requireNonNullElse(rest, assignment.fragment());
        return credentials.secrets().redact(reader.describe(assignment.work(), left.query(), left.at()));
    }

    Overflow overflow(boolean isCsv) {
        return stager.overflow(isCsv, splitter.byTime());
    }

    public Optional<FetchSuspendedException.Reason> suspension() {
        return failure instanceof FetchSuspendedException suspended
                ? Optional.of(suspended.reason())
                : Optional.empty();
    }

    public FragmentReport report() {
        return new FragmentReport(
                assignment.id(),
                stager.segments,
                stager.statistics,
                rest,
                pause,
                ends,
                totals.isEmpty() ? List.of() : List.of(totals.first(), totals.last()),
                totalFell,
                continuity,
                tokenKind,
                firstPage,
                types,
                csv,
                status,
                ignoresBounds(),
                failure,
                warnings,
                requests,
                retries,
                began,
                ended);
    }

    private boolean ignoresBounds() {
        return splitter.byTime() != assignment.splitter().byTime();
    }

    /** The fragment with its size, if it could be cut and the source can count its rows beforehand. */
    private Fragment weighed(Fragment fragment, Connector.PageReader reader) {
        boolean matters = fragment.isUnread()
                && !fragment.weighed()
                && spec.limits().splits()
                && pool.policy().connections() > 1
                && splitter.way(fragment).isPresent();
        OptionalDouble weight =
                matters ? reader.estimatePages(assignment.work(), fragment.query()) : OptionalDouble.empty();
        return weight.isPresent() ? fragment.withEstimate(weight.getAsDouble()) : fragment;
    }

    private boolean isWorthCutting(Fragment rest, SplitPolicy policy) {
        return rest.pagesLeft() >= Math.max(SplitPolicy.LARGE_PAGES, policy.share())
                && splitter.way(rest)
                        .filter(way -> policy.pieces(rest, way) > 1)
                        .isPresent();
    }

    /** The rows of its next page that repeat the stretch before it. */
    private long overlap() {
        return pages == 0 ? assignment.stretch().overlap() : 0;
    }

    /** Stages a page, and returns what is left after it. */
    private @Nullable Fragment take(Page page, Fragment fragment) throws IOException {
        if (!splitter.overlaps()) {
            return PageEdges.repeatsShortPage(page, fragment, spec)
                    ? null
                    : stage(page, fragment, 0).rest();
        }
        PageOverlap overlap = new PageOverlap(spec, page, fragment);
        Anchors.Fit fit = overlap.fit().orElse(null);
        if (fit == null) {
            givesUp = assignment.stretch().isAhead();
            return givesUp ? fragment : overlap.readingBack();
        }
        Staged staged = stage(page, fragment, fit.known());
        Fragment left = overlap.showsTheEnd(fit) ? null : staged.rest();
        continuity = ObjectUtils.max(
                continuity, left == null && overlap.isShortOfTotal() ? Anchors.Continuity.BROKEN : fit.continuity());
        return left == null || page.next() == null ? left : overlap.anchor(left, fit, staged.end(), staged.lastRows());
    }

    /** A page was staged up to the row {@code end}. */
    private record Staged(@Nullable Fragment rest, long end, List<Long> lastRows) {}

    /** Stages a page, but for its first rows that are known already. */
    private Staged stage(Page page, Fragment fragment, long known) throws IOException {
        Position at = fragment.asked();
        long size = page.body().records().size();
        boolean anchored = fragment.anchors() != null;
        // Rows past the end are the next fragment's. The last page of all is whole, as no stretch ahead joins it.
        long end = Math.min(
                fragment.end(),
                page.next() == null ? Fragment.OPEN : assignment.stretch().until());
        long rows = at.offset() == null ? size : Math.min(size, Math.max(Math.max(1, known), end - at.rows()));
        long overlap = Math.min(overlap(), rows);
        Position next = page.next() != null && rows < size ? page.next().movedBy(rows - size) : page.next();
        ends = PageEdges.after(
                ends,
                page,
                overlap,
                next != null && next.index() >= assignment.stretch().until() ? rows : 0,
                spec);
        long wholePage = overlap > 0 || (rows < size && fragment.end() == Fragment.OPEN) ? PageEdges.digest(page) : 0;
        long growth = page.total() == null || fragment.total() == null ? 0 : page.total() - fragment.total();
        int repeats = growth <= 0 || anchored
                ? 0
                : fragment.seam()
                        .overlap(PageEdges.firstRows(page, Math.min(Math.min(growth, rows), PageSeam.MAX_ROWS)));
        warnOfRepeats(page, fragment);
        PageStager.StagedPage staged =
                stager.stage(page, Math.max(known, Math.max(repeats, overlap)), rows, splitter.byTime());
        // Beside a cursor, some sources count only the rows that are left.
        boolean countsDown = at.token() != null && growth < 0 && growth == -fragment.step();
        PageSeam seam = fragment.seam()
                .after(
                        page.total() != null || spec.write().keys().isEmpty() ? staged.lastRows() : List.of(),
                        countsDown ? growth : repeats);
        totalFell |= growth < 0 && !countsDown;
        pool.live.rows.add(staged.rows);
        note(page, seam);
        boolean scrolls = next != null && next.isScroll();
        // A source that ignores its cursor looks like a scroll if a field changes with every response. Its keys do not.
        long pageHash = scrolls ? staged.keyDigest : wholePage != 0 ? wholePage : staged.rowDigest;
        long tokenHash =
                next == null || (scrolls && Objects.equals(next.token(), at.token())) ? 0 : Values.hash(next.token());
        if (!anchored && (fragment.guard().sawPage(pageHash) || fragment.guard().sawToken(tokenHash))) {
            throw new FailedException("Paging is in a loop: page " + (at.pages() + 1) + " repeats an earlier "
                    + (fragment.guard().sawPage(pageHash) ? "page" : "cursor")
                    + ". Check that the source knows the paging"
                    + " parameters by these names; if its last page carries a cursor, name its flag in "
                    + Setting.MORE_PAGES + ".");
        }
        firstPage = fragment.isUnread() ? pageHash : firstPage;
        if (at.pages() >= MAX_PAGES || fragment.guard().empty() >= MAX_EMPTY_PAGES) {
            throw new FailedException("The query has over "
                    + (at.pages() >= MAX_PAGES ? MAX_PAGES + " pages" : MAX_EMPTY_PAGES + " empty pages in a row")
                    + ", which is the limit. Check how"
                    + " paging ends, or use larger pages or smaller windows.");
        }
        Fragment moved = fragment.movedTo(
                next != null ? next : new Position(at.pages() + 1, at.rows() + rows, null, null, null),
                page.total(),
                estimateByTime(fragment, staged),
                fragment.guard().after(pageHash, tokenHash),
                seam);
        boolean goesOn = mustBeCut(moved) || (next != null && next.index() < fragment.end());
        return new Staged(goesOn ? moved : null, rows, splitter.overlaps() ? staged.lastRows() : List.of());
    }

    /** With neither a key nor a total, a row that has shifted into the next page cannot be told from an equal row. */
    private void warnOfRepeats(Page page, Fragment fragment) throws IOException {
        if (page.total() == null
                && spec.write().keys().isEmpty()
                && spec.connector().capabilities().isPositional()
                && fragment.at().pages() > 0
                && fragment.seam().overlap(PageEdges.firstRows(page, PageSeam.MAX_ROWS)) > 0) {
            warn(
                    "A page starts with the rows that the page before it ended with, and both are stored. If the source gained rows while it was read, they are duplicates: set "
                            + Setting.KEY + " or " + Setting.TOTAL + ".");
        }
    }

    /** Keeps what the report says of a page. */
    private void note(Page page, PageSeam seam) {
        pages++;
        page.warnings().forEach(this::warn);
        types.putAll(page.body().types());
        csv = Collections.max(List.of(csv, CsvOrigin.of(page.body())));
        status = Collections.max(List.of(status, page.status()));
        tokenKind = page.next() == null ? tokenKind : page.next().tokenKind();
        if (page.total() != null) {
            totals.add(page.total() - seam.explained());
        }
    }

    /** Estimates from the rows' times how many pages are left. It gives up cutting by time if the bounds do not filter on the time field. */
    private @Nullable PageTimeEstimate estimateByTime(Fragment fragment, PageStager.StagedPage staged) {
        List<Long> times = staged.times;
        if (!splitter.byTime() || staged.rows == 0) {
            return fragment.trail();
        }
        Interval asked = fragment.query().asked(assignment.work(), splitter.tick());
        long slack = splitter.tick().millis();
        long inside = times.stream()
                .filter(new Interval(asked.low() - slack, asked.high() + slack)::contains)
                .count();
        if (inside * 2 <= times.size()) {
            splitter = splitter.withoutTime();
            return null;
        }
        long[] sample = times.stream().mapToLong(time -> time).toArray();
        return PageTimeEstimate.after(
                fragment.trail(),
                fragment.at().pages() + 1,
                sample,
                fragment.query().time());
    }

    /** A query at the source's cap is cut even if splitting is off, since nothing else gets all of its rows. */
    private boolean mustBeCut(Fragment fragment) {
        if (!splitter.isAtCap(fragment)) {
            return false;
        }
        if (splitter.way(fragment).isPresent()) {
            return true;
        }
        if (!Long.valueOf(splitter.cap()).equals(fragment.total())) {
            throw new FailedException(Setting.RESULT_CAP + ": "
                    + fragment.query().time() + " has "
                    + (fragment.total() == null ? "at least " + splitter.cap() : fragment.total())
                    + " rows, the source gives at most " + splitter.cap() + " for one query, and it cannot be cut"
                    + " further. " + SplitAdvice.toCut(spec));
        }
        warn(Setting.RESULT_CAP
                + ": a query's total is exactly the cap, and it cannot be cut. If the source caps its totals"
                + " too, rows are missing. " + SplitAdvice.toCut(spec));
        return false;
    }

    /** Whether it cannot go on as it is. */
    private boolean needsCoordinator(Fragment left) {
        return givesUp
                || left.at().index() >= assignment.stretch().until()
                || (splitter.isAtCap(left) ? splitter.way(left).isPresent() : ignoresBounds());
    }

    /** Whether the run would probably end sooner if the coordinator cut it. */
    private boolean isBetterCut(Fragment left) {
        Optional<Splitter.Way> way = splitter.way(left);
        SplitPolicy policy = pool.policy();
        if (!spec.limits().splits() || policy.connections() == 1) {
            return false;
        }
        if (way.isEmpty()) {
            Stretch stretch = assignment.stretch();
            return stretch.until() == Fragment.OPEN
                    && (left.at().pages() >= stretch.offerFrom() || (left.isCounted() && stretch.equals(Stretch.ALL)))
                    && ReadAhead.suits(left, splitter)
                    && pool.hasIdle();
        }
        if (probes && (way.get() == Splitter.Way.POSITION || pages >= SplitPolicy.PROBE_PAGES)) {
            return true;
        }
        if (left.hasUnknownSize()) {
            return pool.isDraining()
                    && left.at().pages()
                            >= Math.max(
                                    SplitPolicy.LARGE_PAGES,
                                    2 * assignment.fragment().at().pages());
        }
        return isWorthCutting(left, policy);
    }

    private void warn(String warning) {
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add(warning);
        }
    }
}
