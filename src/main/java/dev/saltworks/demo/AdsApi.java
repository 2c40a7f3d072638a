package dev.saltworks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.function.Failable;

/** Serves {@code /customers} and {@code /customers/ID/events?from=&to=&offset=} from seeded data, slowly, as a real API would. */
public final class AdsApi implements AutoCloseable {
    public static final int CUSTOMERS = 12;
    public static final int CONNECTIONS = 16;
    public static final int LATE_ROWS = 150;
    public static final LocalDate CORRECTED_DAY = LocalDate.of(2024, 6, 10);

    private static final Instant START = Instant.parse("2024-06-01T00:00:00Z");
    private static final int FIRST_CUSTOMER = 1000;
    private static final int DAYS = 30;
    private static final int ROWS_A_DAY = 3000;
    private static final int PAGE = 200;
    private static final long LATENCY_MILLIS = 100;
    private static final Pattern PATH = Pattern.compile("/customers/(\\d{4})/events");

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<Integer, List<Event>> events = new HashMap<>();
    private long rows;
    private int days;
    private volatile boolean corrected;

    private record Event(long id, Instant at, int campaign, int clicks) {
        LocalDate day() {
            return LocalDate.ofInstant(at, ZoneOffset.UTC);
        }
    }

    private AdsApi(int port) throws IOException {
        // Without it, every small response waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 128);
        server.createContext("/", this::handle);
        server.createContext("/reports", new Reports(this::clicksByCampaign)::handle);
        server.createContext("/conversions", AdsApi::receiveConversions);
        server.createContext("/loads", new Loads()::handle);
        server.setExecutor(threads);
    }

    /** Listens on loopback. Port 0 picks a free one. */
    public static AdsApi start(int port) {
        try {
            AdsApi api = new AdsApi(port);
            IntStream.range(0, DAYS).forEach(day -> api.addEvents(api.days++, ROWS_A_DAY));
            api.server.start();
            return api;
        } catch (IOException | IllegalArgumentException e) {
            throw new FailedException("Port " + port + " cannot be used (" + e.getMessage() + "). Choose another.");
        }
    }

    private synchronized void addEvents(int day, int count) {
        for (int i = 0; i < count; i++) {
            int customer = FIRST_CUSTOMER + (random.nextInt(5) > 0 ? 0 : random.nextInt(1, CUSTOMERS));
            Instant at = START.plus(Duration.ofDays(day)).plusSeconds(random.nextInt(86_400));
            events.computeIfAbsent(customer, id -> new ArrayList<>())
                    .add(new Event(++rows, at, random.nextInt(40), random.nextInt(100)));
        }
    }

    /** Advances the clock by a day: adds that day's events, and some late ones for the day before. */
    public synchronized void passADay() {
        addEvents(days - 1, LATE_ROWS);
        addEvents(days++, ROWS_A_DAY);
    }

    public void correctADay() {
        corrected = true;
    }

    /** The API's simulated time. */
    public synchronized Instant now() {
        return START.plus(Duration.ofDays(days));
    }

    public synchronized long rows() {
        return rows;
    }

    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** This API's source file. */
    public String source(String name) {
        URL template = requireNonNull(AdsApi.class.getResource("ads.yaml"));
        return Failable.get(() -> IOUtils.toString(template, UTF_8))
                .replace("NAME", name)
                .replace("ADDRESS", address());
    }

    /** The job file for its events. */
    public Json job(AssetPath asset) {
        URL template = requireNonNull(AdsApi.class.getResource("ads.json"));
        return Json.parse(Failable.get(() -> IOUtils.toString(template, UTF_8)))
                .with("sw.asset", asset)
                .with("sw.connections", CONNECTIONS)
                .with("ms.source.uri", address() + "/customers/{{customerId}}/events")
                .with("ms.pagination", Map.of("initialvalues", List.of(0, PAGE)));
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Thread.sleep(LATENCY_MILLIS);
            Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
            if (exchange.getRequestURI().getPath().equals("/customers")) {
                sendJson(
                        exchange,
                        Json.object()
                                .with(
                                        "results",
                                        IntStream.range(FIRST_CUSTOMER, FIRST_CUSTOMER + CUSTOMERS)
                                                .mapToObj(id -> Json.object()
                                                        .with("id", id)
                                                        .with("name", "Customer " + id))
                                                .toList()));
                return;
            }
            if (!path.matches()) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            try {
                sendJson(exchange, page(Integer.parseInt(path.group(1)), query(exchange)));
            } catch (DateTimeException | IllegalArgumentException e) {
                send(exchange, 400, "text/plain", "from and to are times such as " + START + ", and offset is a count");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static Map<String, String> query(HttpExchange exchange) {
        return Stream.of(Objects.toString(exchange.getRequestURI().getQuery(), "")
                        .split("&", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, last) -> last));
    }

    static Json body(HttpExchange exchange) throws IOException {
        return Json.parse(IOUtils.toString(exchange.getRequestBody(), UTF_8));
    }

    static void sendJson(HttpExchange exchange, Object content) throws IOException {
        send(exchange, 200, "application/json", content);
    }

    static void send(HttpExchange exchange, int status, String type, Object content) throws IOException {
        byte[] body = content.toString().getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    /** A destination for the egress example. */
    private static void receiveConversions(HttpExchange exchange) throws IOException {
        try (exchange) {
            sendJson(
                    exchange,
                    Json.object()
                            .with(
                                    "received",
                                    body(exchange).get("conversions").items().size()));
        }
    }

    private synchronized Map<Integer, Integer> clicksByCampaign(LocalDate day) {
        return events.values().stream()
                .flatMap(List::stream)
                .filter(event -> event.day().equals(day))
                .collect(Collectors.groupingBy(Event::campaign, TreeMap::new, Collectors.summingInt(Event::clicks)));
    }

    private synchronized List<Event> between(int customer, Instant from, Instant to) {
        return events.getOrDefault(customer, List.of()).stream()
                .filter(event -> !event.at().isBefore(from) && event.at().isBefore(to))
                .toList();
    }

    private Json page(int customer, Map<String, String> query) {
        List<Event> found = between(
                customer,
                Instant.parse(query.getOrDefault("from", START.toString())),
                Instant.parse(query.getOrDefault("to", now().toString())));
        List<Json> results = found.stream()
                .skip(Long.parseLong(query.getOrDefault("offset", "0")))
                .limit(PAGE)
                .map(event -> toJson(customer, event))
                .toList();
        return Json.object().with("total", found.size()).with("results", results);
    }

    private Json toJson(int customer, Event event) {
        boolean cheaper = corrected && event.day().equals(CORRECTED_DAY);
        return Json.object()
                .with("id", event.id())
                .with("customerId", String.valueOf(customer))
                .with("occurredAt", event.at())
                .with("campaign", "campaign-" + event.campaign())
                .with("clicks", event.clicks())
                .with("cost", BigDecimal.valueOf(event.clicks() * (cheaper ? 31L : 37L), 2));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
