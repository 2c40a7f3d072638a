package dev.saltworks.testing;

import dev.saltworks.api.Json;
import dev.saltworks.state.Interval;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import mockwebserver3.MockResponse;

/** A stand-in API of events by customer and time, with each way of paging. It is safe to change between requests. */
public final class Events implements Function<Server.Asked, MockResponse> {
    public static final Instant START = Instant.parse("2024-06-01T00:00:00Z");

    public enum Paging {
        OFFSET,
        NUMBER,
        CURSOR
    }

    public record Event(long id, String customer, Instant at, int version) {}

    public final Map<Long, Event> events = new java.util.concurrent.ConcurrentSkipListMap<>();
    public Paging paging = Paging.OFFSET;
    public int pageSize = 10;
    public int cap = Integer.MAX_VALUE;
    public Comparator<Event> order = Comparator.comparing(Event::at).thenComparing(Event::id);

    /** Which events a request's bounds select. */
    public Function<Interval, Predicate<Event>> filter =
            window -> event -> window.contains(event.at().toEpochMilli());

    public volatile Predicate<Server.Asked> failing = request -> false;

    private long ids;

    public synchronized Event add(String customer, Instant at) {
        Event event = new Event(++ids, customer, at, 0);
        events.put(event.id(), event);
        return event;
    }

    /** Events at whole seconds within the first days. */
    public Events scatter(String customer, int count, int days, Random random) {
        IntStream.range(0, count).forEach(i -> add(customer, START.plusSeconds(random.nextInt(days * 86_400))));
        return this;
    }

    public void update(long id) {
        events.computeIfPresent(id, (key, old) -> new Event(id, old.customer(), old.at(), old.version() + 1));
    }

    /** As {@code Workspace.cells("id", "version")} would give them. */
    public List<String> cells() {
        return events.values().stream()
                .map(event -> event.id() + ":" + event.version())
                .sorted()
                .toList();
    }

    /** A keyed job for these customers, from the start up to now. */
    public Json job(Server server, String customers) {
        String pages = switch (paging) {
            case OFFSET -> "{'name': 'offset', 'type': 'pagestart'}";
            case NUMBER -> "{'name': 'page', 'type': 'pageno'}";
            case CURSOR -> "{'name': 'cursor', 'type': 'session'}";
        };
        Json job = Workspace.json("""
                {'ms.source.uri': 'BASE/customers/{{customer}}', 'ms.data.field': 'results', 'sw.retries': 0,
                 'ms.watermark': [{'name': 'system', 'type': 'datetime', 'range': {'from': '2024-06-01', 'to': '-'}},
                                  {'name': 'customer', 'type': 'unit', 'units': 'CUSTOMERS'}],
                 'ms.parameters': [{'name': 'from', 'type': 'watermark', 'value': 'low', 'format': 'epoc-second'},
                                   {'name': 'to', 'type': 'watermark', 'value': 'high', 'format': 'epoc-second'}, PAGES],
                 'extract.primary.key.fields': 'id', 'sw.time.field': 'at'}
                """.replace("BASE", server.base())
                .replace("CUSTOMERS", customers)
                .replace("PAGES", pages));
        server.answer = this;
        return paging == Paging.CURSOR
                ? job.with("ms.session.key.field", Map.of("name", "next"))
                : job.with("ms.total.count.field", "total")
                        .with("ms.pagination", Workspace.json("{'initialvalues': [0, 0, 1]}"));
    }

    public static Interval window(Server.Asked request) {
        return new Interval(request.number("from", 0) * 1000L, request.number("to", 0) * 1000L);
    }

    public static String customer(Server.Asked request) {
        return request.url().pathSegments().get(1);
    }

    @Override
    public MockResponse apply(Server.Asked request) {
        if (failing.test(request)) {
            return Server.reply(500, Map.of("error", "down"));
        }
        Interval ids = new Interval(request.number("minId", 0), request.number("maxId", Integer.MAX_VALUE));
        List<Event> found = events.values().stream()
                .filter(event -> event.customer().equals(customer(request)) && ids.contains(event.id()))
                .filter(filter.apply(window(request)))
                .sorted(order)
                .toList();
        int start = paging == Paging.NUMBER
                ? (request.number("page", 1) - 1) * pageSize
                : request.number(paging == Paging.OFFSET ? "offset" : "cursor", 0);
        int end = Math.min(Math.min(start + pageSize, found.size()), cap);
        List<Json> rows = found.subList(Math.min(start, end), end).stream()
                .map(event -> Json.object()
                        .with("id", event.id())
                        .with("at", event.at())
                        .with("version", event.version()))
                .toList();
        return Server.json(Json.object()
                .with("total", found.size())
                .with("results", rows)
                .with("next", end < Math.min(found.size(), cap) ? end : null));
    }
}
