package dev.saltworks.fetch.split;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.LoopGuard;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.plan.PageTimeEstimate;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.spec.Tick;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

/** However a unit is cut, and cut again, its fragments tile it. */
class SplitterProperties {
    private static final long START = Instant.parse("2024-03-01T08:00:00Z").toEpochMilli();

    @Provide
    Arbitrary<Tick> ticks() {
        return Arbitraries.of(
                        ChronoUnit.MILLIS,
                        ChronoUnit.SECONDS,
                        ChronoUnit.MINUTES,
                        ChronoUnit.HOURS,
                        ChronoUnit.DAYS,
                        ChronoUnit.MONTHS)
                .map(unit -> new Tick(unit, ZoneId.of("America/Los_Angeles")));
    }

    private static void assertTiles(Interval whole, List<Interval> parts) {
        long reached = whole.low();
        for (Interval part : parts) {
            assertEquals(reached, part.low(), () -> "a gap or an overlap in " + parts);
            assertFalse(part.isEmpty());
            reached = part.high();
        }
        assertEquals(whole.high(), reached);
    }

    private static List<Fragment> cutAgainAndAgain(
            Splitter splitter, Fragment whole, Random random, UnaryOperator<Fragment> read) {
        List<Fragment> fragments = new ArrayList<>(List.of(whole));
        for (int round = 0; round < 6; round++) {
            int index = random.nextInt(fragments.size());
            Fragment fragment = read.apply(fragments.get(index));
            splitter.way(fragment).ifPresent(way -> {
                List<Fragment> pieces = splitter.cut(fragment, way, 2 + random.nextInt(40));
                assertTrue(way == Splitter.Way.POSITION || pieces.size() >= 2, "a cut that gets nowhere");
                fragments.remove(index);
                fragments.addAll(index, pieces);
            });
        }
        return fragments;
    }

    @Property(seed = "2")
    void cutsByTimeTileTheWindowOnWholeTicks(
            @ForAll("ticks") Tick tick,
            @ForAll @LongRange(min = 1, max = 40_000_000_000L) long length,
            @ForAll long seed) {
        Random random = new Random(seed);
        Interval window = new Interval(START, START + length);
        List<Fragment> fragments = cutAgainAndAgain(
                new Splitter(false, true, false, false, tick, Long.MAX_VALUE),
                Fragment.unread(new Query(window, new Interval(0, 0)), 0),
                random,
                fragment -> {
                    Interval time = fragment.query().time();
                    long[] seen =
                            random.longs(2, time.low() - 5, time.high() + 5).toArray();
                    return fragment.movedTo(
                            new Position(1, 10, null, null, null).withToken("next", false, TokenKind.OPAQUE),
                            null,
                            PageTimeEstimate.after(null, 1, seen, time),
                            LoopGuard.NEW,
                            PageSeam.START);
                });
        assertTiles(
                window,
                fragments.stream().map(fragment -> fragment.query().time()).toList());
        WorkUnit work = new WorkUnit(Unit.NONE, window);
        for (Fragment fragment : fragments) {
            Interval time = fragment.query().time();
            Interval asked = fragment.query().asked(work, tick);
            assertEquals(tick.floor(time.low()), time.low());
            assertTrue(asked.high() >= time.high() && asked.high() <= tick.ceil(window.high()));
        }
    }

    @Property(seed = "5")
    void thePieceThatReadsPagesAgainWeighsThatMuchMore(
            @ForAll @IntRange(min = 3, max = 50) int read,
            @ForAll @IntRange(min = 2, max = 40) int wanted,
            @ForAll boolean newestFirst) {
        Interval window = new Interval(START, START + 1_000_000);
        PageTimeEstimate trail = null;
        for (long page = 1; page <= read; page++) {
            long[] times = LongStream.of((page - 1) * 1000, page * 1000 - 1)
                    .map(elapsed -> newestFirst ? window.high() - 1 - elapsed : window.low() + elapsed)
                    .toArray();
            trail = PageTimeEstimate.after(trail, page, times, window);
        }
        Fragment whole = Fragment.unread(new Query(window, new Interval(0, 0)), 0)
                .movedTo(new Position(read, read * 10L, null, null, null), null, trail, LoopGuard.NEW, PageSeam.START);
        List<Fragment> pieces = new Splitter(
                        false, true, false, false, new Tick(ChronoUnit.MILLIS, ZoneOffset.UTC), Long.MAX_VALUE)
                .cut(whole, Splitter.Way.TIME, wanted);
        assertEquals(wanted, pieces.size());
        for (Fragment piece : pieces) {
            assertEquals(piece.query().time().length() / 1000.0, piece.expected(), 1, "a page spans a second");
        }
    }

    @Property(seed = "3")
    void cutsByRangeTileTheIds(@ForAll @LongRange(min = 1) long highest, @ForAll long seed) {
        Interval ids = new Interval(0, highest);
        List<Fragment> fragments = cutAgainAndAgain(
                new Splitter(false, false, true, false, new Tick(ChronoUnit.DAYS, ZoneOffset.UTC), Long.MAX_VALUE),
                Fragment.unread(new Query(new Interval(0, 1), ids), 0),
                new Random(seed),
                fragment -> fragment);
        assertTiles(
                ids, fragments.stream().map(fragment -> fragment.query().ids()).toList());
    }

    @Property(seed = "4")
    void cutsByPositionTileWhatIsLeftFromAnyPage(
            @ForAll @IntRange(min = 1, max = 500) int step,
            @ForAll @IntRange(min = 1, max = 50) int read,
            @ForAll @IntRange(min = 1, max = 100_000) int left,
            @ForAll boolean byOffset,
            @ForAll long seed) {
        long rows = (long) read * step;
        Position at = new Position(read, rows, byOffset ? rows + 1 : null, null, read + 1L);
        Fragment whole = new Fragment(
                new Query(new Interval(0, 1), new Interval(0, 0)),
                at,
                Fragment.OPEN,
                step,
                rows + left,
                null,
                0,
                false,
                LoopGuard.NEW,
                PageSeam.START,
                null);
        List<Fragment> fragments = cutAgainAndAgain(
                new Splitter(true, false, false, false, new Tick(ChronoUnit.DAYS, ZoneOffset.UTC), Long.MAX_VALUE),
                whole,
                new Random(seed),
                fragment -> fragment);
        assertTiles(
                new Interval(at.index(), Fragment.OPEN),
                fragments.stream()
                        .map(fragment -> new Interval(fragment.at().index(), fragment.end()))
                        .toList());
        for (Fragment fragment : fragments) {
            assertTrue(fragment.at().rows() < rows + left, "a fragment starts past the last row");
            assertEquals(fragment.at().pages() + 1, fragment.at().number());
            assertEquals(
                    byOffset ? (Long) (fragment.at().rows() + 1) : null,
                    fragment.at().offset());
        }
    }
}
