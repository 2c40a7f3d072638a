package dev.saltworks.testing;

import dev.saltworks.api.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.LongStream;
import mockwebserver3.MockResponse;

/** A stand-in API that pages one list by offset or by number, and names no total. It is safe to change between requests. */
public final class PagedList implements Function<Server.Asked, MockResponse> {
    public static final int PAGE = 20;

    /** What a position past the end is answered with. */
    public enum End {
        EMPTY_PAGE,
        NOT_FOUND,
        SERVER_ERROR,
        LAST_PAGE_AGAIN
    }

    public final List<Long> ids = new CopyOnWriteArrayList<>();
    public boolean byNumber;
    public End end = End.EMPTY_PAGE;

    /** Whether pages say if more follow. */
    public boolean flags;

    /** Whether an offset is rounded down to a whole page. */
    public boolean rounds;

    public PagedList(int rows) {
        ids.addAll(LongStream.rangeClosed(1, rows).boxed().toList());
    }

    public Json job(Server server) {
        server.answer = this;
        Json job = Workspace.json(
                        "{'ms.data.field': 'data', 'extract.primary.key.fields': 'id', 'sw.retries': 0, 'sw.connections': 8, 'ms.pagination': {'initialvalues': [0, 0, 1]}}")
                .with("ms.source.uri", server.base())
                .with("ms.parameters", List.of(Map.of("name", "at", "type", byNumber ? "pageno" : "pagestart")));
        return flags ? job.with("sw.page.more", "more") : job;
    }

    /** The index of a request's first row. */
    public int start(Server.Asked request) {
        int at = request.number("at", 0);
        return byNumber ? (at - 1) * PAGE : rounds ? at / PAGE * PAGE : at;
    }

    @Override
    public MockResponse apply(Server.Asked request) {
        List<Long> now = List.copyOf(ids);
        int from = start(request);
        if (from >= now.size() && (end == End.NOT_FOUND || end == End.SERVER_ERROR)) {
            return Server.reply(end == End.NOT_FOUND ? 404 : 500, Map.of("error", "no such page"));
        }
        from = from < now.size() ? from : end == End.LAST_PAGE_AGAIN ? (now.size() - 1) / PAGE * PAGE : now.size();
        int to = Math.min(from + PAGE, now.size());
        Json page = Json.object()
                .with(
                        "data",
                        now.subList(from, to).stream()
                                .map(id -> Map.of("id", id))
                                .toList());
        return Server.json(flags ? page.with("more", to < now.size()) : page);
    }
}
