package dev.saltworks.fetch;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.plan.PageTimeEstimate;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.SplitPolicy;
import dev.saltworks.plan.Splitter;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.schema.Type;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.Interval;
import dev.saltworks.transform.DerivedFields;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one fragment, page by page, into a staged file, until it ends or is better handed back to the driver. */
final class FragmentReader {
    /** A source that pages on past this is looping in a way that no mark shows. At 10 pages a second, 12 days. */
    static final long MAX_PAGES = 10_000_000;

    /** A filtered scan gives empty pages for a while, but not this many in a row. */
    private static final int MAX_EMPTY_PAGES = 1_000;

    private static final int MAX_WARNINGS = 10;

    private final Round round;
    private final StreamSpec spec;
    private final Assignment assignment;
    private final StagedFile file;
    private final PageStager stager;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final TreeSet<Long> totals = new TreeSet<>();

    private final Map<String, Type> types = new LinkedHashMap<>();
    private Splitter splitter;
    private Page.Status standing = Page.Status.SOUND;
    private long pages;
    private long firstPage;
    private boolean totalFell;
    private @Nullable TokenKind tokenKind;
    private CsvOrigin csv = CsvOrigin.NONE;

    /** What the task around it knows. */
    interface Lane {
        Connector.PageReader reader();

        /** Whether the round is over. */
        boolean isOver();

        /** Whether the task has run out of fragments, and half of its connections stand idle. */
        boolean isDraining();

        /** Whether Spark runs the task again, so that its first requests may have been sent before. */
        boolean isRetry();

        /** Names the request that is about to be waited for. */
        void asks(Supplier<String> request);

        void count(long rows);
    }

    FragmentReader(Round round, Assignment assignment, StagedFile file) {
        this.round = round;
        this.spec = round.spec();
        this.assignment = assignment;
        this.file = file;
        this.stager =
                new PageStager(spec.write(), new DerivedFields(spec.columns(), round.runStart()), file, this::warn);
        this.splitter = assignment.splitter();
    }

    FragmentReport read(Lane lane) throws IOException {
        long began = System.currentTimeMillis();
        Fragment rest = lane.isRetry() ? assignment.fragment().asRepeated() : assignment.fragment();
        RuntimeException trouble = null;
        try {
            lane.asks(assignment.work()::toString);
            rest = weighed(rest, lane);
            boolean goesOn = rest.weighed() == assignment.fragment().weighed() || !isWorthCutting(rest, round.policy());
            while (goesOn && rest != null) {
                Fragment asked = rest;
                lane.asks(() -> lane.reader().describe(assignment.work(), asked.query(), asked.at()));
                try (Page page = lane.reader().read(assignment.work(), rest.query(), rest.at())) {
                    rest = take(page, rest, lane);
                }
                goesOn = rest != null && !lane.isOver() && !handsBack(rest, lane);
            }
        } catch (FetchSuspendedException | RequestFailedException e) {
            trouble = e;
        } catch (FailedException e) {
            // Made anew, since its cause need not be serializable, nor free of secrets.
            trouble = new FailedException(round.credentials().secrets().redact(String.valueOf(e.getMessage())));
        }
        return new FragmentReport(
                assignment.slot(),
                file.endSegment(pages, assignment.fragment().at().rows()),
                rest,
                totals.isEmpty() ? List.of() : List.of(totals.first(), totals.last()),
                totalFell,
                tokenKind,
                firstPage,
                types,
                csv,
                standing,
                splitter.byTime() != assignment.splitter().byTime(),
                trouble,
                warnings,
                began,
                System.currentTimeMillis());
    }

    /** With its size, if it could be cut and the source can tell that beforehand. */
    private Fragment weighed(Fragment fragment, Lane lane) {
        boolean matters = fragment.isUnread()
                && !fragment.weighed()
                && spec.limits().splits()
                && round.connections() > 1
                && splitter.way(fragment).isPresent();
        OptionalDouble weight =
                matters ? lane.reader().weigh(assignment.work(), fragment.query()) : OptionalDouble.empty();
        return weight.isPresent() ? fragment.weighing(weight.getAsDouble()) : fragment;
    }

    private boolean isWorthCutting(Fragment rest, SplitPolicy policy) {
        return rest.pagesLeft() >= Math.max(SplitPolicy.LARGE_PAGES, policy.share())
                && splitter.way(rest)
                        .filter(way -> policy.pieces(rest, way) > 1)
                        .isPresent();
    }

    /** Stages a page, and returns what is left after it. */
    private @Nullable Fragment take(Page page, Fragment fragment, Lane lane) throws IOException {
        Position at = fragment.at();
        long size = page.body().records().size();
        // Rows past the end are the next fragment's.
        long rows = at.offset() == null ? size : Math.min(size, fragment.end() - at.rows());
        long growth = page.total() == null || fragment.total() == null ? 0 : page.total() - fragment.total();
        int repeats = growth <= 0
                ? 0
                : fragment.seam()
                        .overlap(PageStager.firstRows(page, Math.min(Math.min(growth, rows), PageSeam.MAX_ROWS)));
        warnOfRepeats(page, fragment);
        PageStager.Staged staged = stager.stage(page, repeats, rows, splitter.byTime());
        // Beside a cursor, some sources count only the rows that are left.
        boolean countsDown = at.token() != null && growth < 0 && growth == -fragment.step();
        PageSeam seam = fragment.seam().after(staged.lastRows, countsDown ? growth : repeats);
        totalFell |= growth < 0 && !countsDown;
        lane.count(staged.rows);
        note(page, seam);

        Position next = page.next();
        boolean scrolls = next != null && next.isScroll();
        // A source that ignores its cursor looks like a scroll if a field changes with every response. Its keys do not.
        long pageMark = scrolls ? staged.keyDigest : staged.rowDigest;
        long tokenMark =
                next == null || (scrolls && Objects.equals(next.token(), at.token())) ? 0 : Values.hash(next.token());
        if (fragment.guard().sawPage(pageMark) || fragment.guard().sawToken(tokenMark)) {
            throw new FailedException("Paging is in a loop: page " + (at.pages() + 1) + " repeats an earlier "
                    + (fragment.guard().sawPage(pageMark) ? "page" : "cursor")
                    + ". Check that the source knows the paging"
                    + " parameters by these names; if its last page carries a cursor, name its flag in "
                    + Setting.MORE_PAGES + ".");
        }
        firstPage = fragment.isUnread() ? pageMark : firstPage;
        if (at.pages() >= MAX_PAGES || fragment.guard().empty() >= MAX_EMPTY_PAGES) {
            throw new FailedException("The query has over "
                    + (at.pages() >= MAX_PAGES ? MAX_PAGES + " pages" : MAX_EMPTY_PAGES + " empty pages in a row")
                    + ", which is the limit. Check how"
                    + " paging ends, or use larger pages or smaller windows.");
        }
        Fragment moved = fragment.movedTo(
                next != null ? next : new Position(at.pages() + 1, at.rows() + rows, null, null, null),
                page.total(),
                trail(fragment, staged),
                fragment.guard().after(pageMark, tokenMark),
                seam);
        if (mustBeCut(moved)) {
            return moved;
        }
        return next == null || next.index() >= fragment.end() ? null : moved;
    }

    /** With neither a key nor a total, a row that has shifted into the next page cannot be told from an equal row. */
    private void warnOfRepeats(Page page, Fragment fragment) throws IOException {
        if (page.total() == null
                && spec.write().keys().isEmpty()
                && spec.connector().capabilities().isPositional()
                && fragment.at().pages() > 0
                && fragment.seam().overlap(PageStager.firstRows(page, PageSeam.MAX_ROWS)) > 0) {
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
        standing = Collections.max(List.of(standing, page.standing()));
        tokenKind = page.next() == null ? tokenKind : page.next().tokenKind();
        if (page.total() != null) {
            totals.add(page.total() - seam.explained());
        }
    }

    /** Also gives up cutting by time where the rows show that the bounds do not filter on the time field. */
    private @Nullable PageTimeEstimate trail(Fragment fragment, PageStager.Staged staged) {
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

    private boolean handsBack(Fragment rest, Lane lane) {
        Optional<Splitter.Way> way = splitter.way(rest);
        if (splitter.isAtCap(rest)) {
            return way.isPresent();
        }
        if (splitter.byTime() != assignment.splitter().byTime()) {
            return true;
        }
        if (way.isEmpty() || !spec.limits().splits() || round.connections() == 1) {
            return false;
        }
        if (round.probes()
                && assignment.fragment().isUnread()
                && (way.get() == Splitter.Way.POSITION || pages >= SplitPolicy.PROBE_PAGES)) {
            return true;
        }
        if (rest.hasUnknownSize()) {
            return lane.isDraining()
                    && rest.at().pages()
                            >= Math.max(
                                    SplitPolicy.LARGE_PAGES,
                                    2 * assignment.fragment().at().pages());
        }
        return isWorthCutting(rest, lane.isDraining() ? new SplitPolicy(round.connections(), 0) : round.policy());
    }

    private void warn(String warning) {
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add(warning);
        }
    }
}
