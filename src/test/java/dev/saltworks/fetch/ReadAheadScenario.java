package dev.saltworks.fetch;

import static dev.saltworks.testing.Workspace.assertHolds;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.PagedList;
import dev.saltworks.testing.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading ahead without a total, which holds for every executor too. */
abstract class ReadAheadScenario extends FetchScenario {
    private static final int PAGES = 200;

    private PagedList list = new PagedList(PAGES * PagedList.PAGE - 7);

    private List<Object> ids(Json job) {
        return ids(fetch(job));
    }

    private static List<Object> ids(FetchResult result) {
        return records(result).stream().map(row -> row.get("id")).toList();
    }

    @ParameterizedTest
    @CsvSource({
        "false,id,EMPTY_PAGE,false",
        "true,id,EMPTY_PAGE,false",
        "false,'',EMPTY_PAGE,false",
        "false,id,NOT_FOUND,true",
        "true,'',SERVER_ERROR,true",
        "false,id,LAST_PAGE_AGAIN,true",
        "true,id,LAST_PAGE_AGAIN,false",
        "false,'',LAST_PAGE_AGAIN,false"
    })
    void laterPagesAreReadAtOnceAndWhatLiesPastTheEndIsDiscarded(
            boolean byNumber, String key, PagedList.End end, boolean flags) {
        list.byNumber = byNumber;
        list.end = end;
        list.flags = flags;
        Json job = list.job(server).with("extract.primary.key.fields", key);
        // A reader in order would wait here for ever.
        CountDownLatch later = new CountDownLatch(1);
        server.answer = request -> {
            int page = list.start(request) / PagedList.PAGE;
            if (page > 101) {
                later.countDown();
            } else if (page == 100 && readsAheadBesideASlowPage()) {
                assertTrue(assertDoesNotThrow(() -> later.await(30, TimeUnit.SECONDS)));
            }
            return list.apply(request);
        };

        FetchResult result = fetch(job);

        assertEquals(list.ids, ids(result));
        assertEquals(List.of(), result.warnings());
        assertTrue(result.metrics().fragments() > 8, result.metrics().fragments() + " fragments");
        assertTrue(server.asked.size() < 1.25 * PAGES, server.asked.size() + " requests");
    }

    /** Spark hands out the stretches of one round together, so the slow page may be in the last of them. */
    abstract boolean readsAheadBesideASlowPage();

    @ParameterizedTest
    @CsvSource({"11,auto", "60,off"})
    void aSmallUnitAndARunWithoutSkewSendThePlainSequence(int pages, String skew) {
        list = new PagedList(pages * PagedList.PAGE);

        assertEquals(list.ids, ids(list.job(server).with("sw.skew", skew)));
        assertEquals(
                IntStream.rangeClosed(0, pages)
                        .map(page -> page * PagedList.PAGE)
                        .boxed()
                        .toList(),
                server.asked.stream().map(list::start).toList());
    }

    @Test
    void aSourceThatWantsRoundOffsetsIsReadAheadByWholePages() {
        list.rounds = true;
        list.flags = true;

        FetchResult result = fetch(list.job(server));

        assertEquals(list.ids, ids(result));
        assertTrue(result.metrics().fragments() > 8);
    }

    @Test
    void aGuessThatFailsIsSentAgainInOrderAndOnlyAFailureThereFailsTheUnit() {
        Json job = list.job(server);
        Set<Integer> offsets = ConcurrentHashMap.newKeySet();
        Set<Integer> failed = ConcurrentHashMap.newKeySet();
        server.answer = request -> {
            int start = list.start(request);
            // Each stretch ahead starts one row earlier within a page than the one before.
            if (offsets.add(start % PagedList.PAGE) && offsets.size() % 5 == 0) {
                failed.add(start);
                return Server.reply(503, "busy");
            }
            return list.apply(request);
        };
        assertEquals(list.ids, ids(job));
        assertFalse(failed.isEmpty());

        server.answer = request ->
                list.start(request) / PagedList.PAGE == 150 ? Server.reply(503, "busy") : list.apply(request);
        assertHolds("503", errors(fetch(job.with("job.name", "down"))));
    }

    /** A reader in order loses one row for each deletion behind it, and none for an insertion. */
    @ParameterizedTest
    @CsvSource({"false,id,1,0", "true,id,1,0", "false,'',1,0", "false,id,-1,3", "true,'',-1,3"})
    void aSourceThatMovesHidesNoMoreThanFromAReaderInOrder(boolean byNumber, String key, int change, int mostLost) {
        list.byNumber = byNumber;
        Json job = list.job(server).with("extract.primary.key.fields", key);
        AtomicInteger requests = new AtomicInteger();
        server.answer = request -> {
            int count = requests.incrementAndGet();
            if (count % 50 == 0 && count <= 150 && change > 0) {
                list.ids.add(0, (long) -count);
            } else if (count % 50 == 0 && count <= 150) {
                list.ids.remove(0);
            }
            return list.apply(request);
        };

        Set<Object> read = Set.copyOf(ids(job));

        List<Long> lost =
                list.ids.stream().filter(id -> id > 0 && !read.contains(id)).toList();
        assertTrue(lost.size() <= mostLost, "lost " + lost);
    }

    @Test
    void aListThatStartsOverWithoutEndIsStillALoop() {
        list.byNumber = true;
        Json job = list.job(server);
        server.answer = request -> Server.json(Map.of(
                "data",
                IntStream.range(0, 5)
                        .mapToObj(row -> Map.of("id", request.number("at", 0) % 30 * 5 + row))
                        .toList()));

        assertHolds("Paging is in a loop", errors(fetch(job)));
    }

    @Test
    void aStoppedFetchGoesOnFromTheLastStretchThatWasJoined() {
        roundLength = Duration.ofMillis(150);
        Json job = list.job(server);
        server.answer = request -> {
            if (server.asked.size() >= 120) {
                space.stopping = true;
                LockSupport.parkNanos(100_000_000);
            }
            return list.apply(request);
        };
        assertEquals(Optional.of("The run was stopped."), fetch(job).stopped());

        space.stopping = false;
        server.answer = list;
        server.asked.clear();

        assertEquals(list.ids, ids(job));
        assertTrue(server.asked.stream().allMatch(request -> list.start(request) > 40 * PagedList.PAGE));
    }
}
