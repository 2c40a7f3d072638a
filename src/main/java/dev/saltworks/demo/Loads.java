package dev.saltworks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.saltworks.api.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The demo API's routes for benchmarks and fault injection. {@code POST /loads} creates a {@link Load}, optionally with
 * {@code latencyMillis} and {@code faultPercent}. {@code /loads/N} returns its request statistics, and {@code
 * /loads/N/checksum} its checksum. {@code /loads/N/customers/ID/events} pages by offset with a total, {@code .../feed} by cursor without one, and {@code .../pages} by offset with neither a total nor bounds.
 */
final class Loads {
    private static final Pattern PATH =
            Pattern.compile("/loads/(\\d{1,9})(?:(/checksum)|/customers/(\\d{1,9})/(events|feed|pages))?");

    private static final List<Fault> FAULTS = List.of(Fault.values());

    private final List<Served> loads = new CopyOnWriteArrayList<>();

    private enum Fault {
        UNAVAILABLE,
        BROKEN_CONNECTION,
        HALF_A_BODY,
        ERROR_PAGE
    }

    private static final class Served {
        final Load load;
        final Json shape;
        private final Random random;
        private long requests;
        private long faults;
        private long firstRequestNanos;
        private long lastResponseNanos;

        Served(Json shape) {
            this.load = new Load(shape);
            this.shape = shape;
            this.random = new Random(shape.get("seed").number(1));
        }

        synchronized Optional<Fault> recordRequest() {
            firstRequestNanos = requests++ == 0 ? System.nanoTime() : firstRequestNanos;
            if (random.nextInt(100) >= shape.get("faultPercent").number(0)) {
                return Optional.empty();
            }
            faults++;
            return Optional.of(FAULTS.get(random.nextInt(FAULTS.size())));
        }

        synchronized void recordResponse() {
            lastResponseNanos = System.nanoTime();
        }

        synchronized Json statistics() {
            return Json.object()
                    .with("requests", requests)
                    .with("faults", faults)
                    .with("fetchSeconds", BigDecimal.valueOf((lastResponseNanos - firstRequestNanos) / 1_000_000, 3));
        }
    }

    void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
            if (exchange.getRequestMethod().equals("POST")) {
                Served served = new Served(AdsApi.body(exchange));
                loads.add(served);
                AdsApi.sendJson(exchange, Json.object().with("load", loads.indexOf(served)));
                return;
            }
            if (!path.matches() || Integer.parseInt(path.group(1)) >= loads.size()) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            Served served = loads.get(Integer.parseInt(path.group(1)));
            if (path.group(3) == null) {
                AdsApi.sendJson(exchange, path.group(2) == null ? served.statistics() : served.load.checksum());
                return;
            }
            Optional<Load.Customer> customer = served.load.customer(Integer.parseInt(path.group(3)));
            if (customer.isEmpty()) {
                exchange.sendResponseHeaders(404, -1);
            } else {
                serve(exchange, served, customer.get(), path.group(4));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void serve(HttpExchange exchange, Served served, Load.Customer customer, String route)
            throws IOException, InterruptedException {
        long due = System.nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(
                        served.shape.get("latencyMillis").number(0));
        Optional<Fault> fault = served.recordRequest();
        String page = page(served.load, customer, AdsApi.query(exchange), route);
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        if (fault.isEmpty()) {
            AdsApi.sendJson(exchange, page);
        } else {
            String half = page.substring(0, page.length() / 2);
            switch (fault.get()) {
                case UNAVAILABLE -> exchange.sendResponseHeaders(503, -1);
                case HALF_A_BODY -> AdsApi.sendJson(exchange, half);
                case ERROR_PAGE -> AdsApi.send(exchange, 200, "text/html", "<html>Please try again</html>");
                case BROKEN_CONNECTION -> {
                    exchange.sendResponseHeaders(200, page.length());
                    exchange.getResponseBody().write(half.getBytes(UTF_8));
                    exchange.getResponseBody().flush();
                    throw new IOException("The server hangs up on a handler that throws.");
                }
            }
        }
        served.recordResponse();
    }

    private static String page(Load load, Load.Customer customer, Map<String, String> query, String route) {
        boolean byCursor = route.equals("feed");
        boolean bounded = !route.equals("pages");
        long low = bounded ? customer.before(Instant.parse(query.get("from")).getEpochSecond()) : 0;
        long high = bounded
                ? Math.max(low, customer.before(Instant.parse(query.get("to")).getEpochSecond()))
                : customer.size();
        long first = low + Long.parseLong(query.getOrDefault(byCursor ? "cursor" : "offset", "0"));
        long end = Math.min(high, first + Long.parseLong(query.get("limit")));
        StringBuilder page = new StringBuilder(
                byCursor
                        ? "{\"next\":" + (end < high ? end - low : "null") + ","
                        : bounded ? "{\"total\":" + (high - low) + "," : "{");
        page.append("\"results\":[");
        for (long index = first; index < end; index++) {
            load.render(customer, index, index == first ? page : page.append(','));
        }
        return page.append("]}").toString();
    }
}
