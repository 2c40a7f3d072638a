package dev.saltworks.apps.ingest;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.json;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Scenario;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A source whose rows come and go between two pages of two. */
class MovingSourcesTest extends Scenario {
    private static final String OFFSETS =
            "{'ms.data.field': 'data', 'ms.total.count.field': 'total', 'ms.parameters': [{'name': 'o', 'type': 'pagestart'}]}";
    private static final String CURSOR =
            "{'ms.data.field': 'data', 'ms.total.count.field': 'total', 'ms.session.key.field': {'name': 'next'}, 'ms.parameters': [{'name': 'o', 'type': 'session'}]}";
    private static final String KEYED = "{'extract.primary.key.fields': 'id'}";
    private static final String DELETES = """
        {'extract.primary.key.fields': 'id', 'sw.deletes': true, 'sw.time.field': 'at', 'ms.grace.period.days': 3000}""";

    /** In the order in which they are listed. */
    private final List<Integer> ids = new CopyOnWriteArrayList<>(List.of(1, 2, 3, 4));

    private volatile IntConsumer afterRequest = count -> {};

    /** The functions give where a request's page starts, and the cursor after a page that ends before an index. */
    private void serve(ToIntFunction<String> start, IntFunction<Object> cursor) {
        server.answer = request -> {
            int from = Math.min(ids.size(), request.query("o") == null ? 0 : start.applyAsInt(request.query("o")));
            int to = Math.min(from + 2, ids.size());
            Json page = Json.object()
                    .with("total", ids.size())
                    .with("next", to < ids.size() ? cursor.apply(to) : null)
                    .with(
                            "data",
                            ids.subList(from, to).stream()
                                    .map(id -> Map.of("id", id, "at", "2024-06-01"))
                                    .toList());
            afterRequest.accept(server.asked.size());
            return Server.json(page);
        };
    }

    private void serveOffsets() {
        serve(Integer::parseInt, end -> end);
    }

    private void serveKeyset(UnaryOperator<String> encode) {
        serve(
                cursor -> (int) ids.stream()
                        .filter(id -> id <= Integer.parseInt(cursor.replace("after-", "")))
                        .count(),
                end -> encode.apply("" + ids.get(end - 1)));
    }

    private Json ingest(String paging, String more) {
        server.asked.clear();
        return space.ingest(Workspace.merged(job(paging), json(more)));
    }

    private void assertTable(Integer... expected) {
        assertEquals(Stream.of(expected).map(String::valueOf).sorted().toList(), space.cells("id"));
    }

    static Stream<Arguments> jobsThatRemoveRows() {
        return Stream.of(
                Arguments.of(OFFSETS, DELETES),
                Arguments.of(CURSOR, DELETES),
                Arguments.of(OFFSETS, "{}"),
                Arguments.of(
                        OFFSETS,
                        "{'extract.primary.key.fields': 'id', 'extract.is.full': true, 'ms.total.count.field': ''}"),
                Arguments.of(
                        OFFSETS,
                        "{'sw.time.field': 'at', 'extract.table.type': 'APPEND_ONLY', 'ms.grace.period.days': 3000}"));
    }

    @ParameterizedTest
    @MethodSource("jobsThatRemoveRows")
    void aRowThatAShiftHidesIsNotRemovedAlthoughTheTotalStands(String paging, String more) {
        serveOffsets();
        succeeded(ingest(paging, more));
        afterRequest = count -> {
            if (count == 1) {
                ids.remove(0);
                ids.add(5);
            }
        };
        succeeded(ingest(paging, more));
        assertTable(2, 3, 4, 5);
    }

    @Test
    void aSourceIsReadAgainOnlyIfARowIsToGo() {
        serveOffsets();
        succeeded(ingest(OFFSETS, DELETES));
        ids.add(5);
        assertEquals(3, succeeded(ingest(OFFSETS, DELETES)).get("requests").number(0));
        ids.remove(0);
        assertEquals(2 + 2, succeeded(ingest(OFFSETS, DELETES)).get("requests").number(0));
        assertTable(2, 3, 4, 5);
    }

    @Test
    void aSourceThatNeverHoldsStillLosesOnlyWhatTwoReadingsLack() {
        ids.addAll(List.of(5, 6));
        serveOffsets();
        succeeded(ingest(OFFSETS, DELETES));
        afterRequest = count -> {
            if (count % 3 == 1) {
                ids.add(ids.remove(0) + 6);
            }
        };
        assertHolds("kept changing", succeeded(ingest(OFFSETS, DELETES)).get("warnings"));
        assertTable(2, 3, 4, 5, 6, 7, 8, 9);
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, "{}"})
    void aNewestFirstListMayGainARowWithEveryRequest(String more) {
        serveOffsets();
        afterRequest = count -> ids.add(0, 100 + count);
        assertEquals(3, succeeded(ingest(OFFSETS, more)).get("requests").number(0));
        assertTable(1, 2, 3, 4);
    }

    /** With each request a row goes, behind the reader or ahead of it. */
    @ParameterizedTest
    @CsvSource({"'',true", "after-,true", "'',false"})
    void aKeysetCursorMayLoseRowsWhileItIsRead(String prefix, boolean behind) {
        IntStream.rangeClosed(5, 30).forEach(ids::add);
        serveKeyset(id -> prefix + id);
        afterRequest = count -> ids.remove(behind ? 0 : ids.size() - 1);
        succeeded(ingest(CURSOR, KEYED));
        assertTrue(
                space.cells("id").containsAll(ids.stream().map(String::valueOf).toList()));
    }

    @Test
    void aCursorThatIsAnOffsetMayNotLoseRowsWhileItIsRead() {
        IntStream.rangeClosed(5, 30).forEach(ids::add);
        serveOffsets();
        afterRequest = count -> ids.remove(0);
        assertHolds(
                "do not add up", assertStatus("failed", ingest(CURSOR, KEYED)).get("errors"));
    }

    @Test
    void aKeysetCursorThatStopsShortOfAChangingTotalFails() {
        IntStream.rangeClosed(5, 30).forEach(ids::add);
        serveKeyset(id -> id.equals("6") ? "" : id);
        afterRequest = count -> ids.add(100 + count);
        assertHolds(
                "do not add up", assertStatus("failed", ingest(CURSOR, KEYED)).get("errors"));
    }

    @Test
    void equalRowsOnTwoPagesDoNotFailTheSecondReadingOfASourceWithoutATotal() {
        String job = "{'ms.total.count.field': ''}";
        serveOffsets();
        succeeded(ingest(OFFSETS, job));
        ids.set(3, 1);
        succeeded(ingest(OFFSETS, job));
        assertTable(1, 1, 2, 3);
    }

    @Test
    void aRowThatComesTwiceWithNeitherKeyNorTotalIsWarnedOf() {
        serveOffsets();
        afterRequest = count -> {
            if (count == 1) {
                ids.add(0, 9);
            }
        };
        assertHolds(
                "duplicates",
                succeeded(ingest(OFFSETS, "{'ms.total.count.field': ''}")).get("warnings"));
    }
}
