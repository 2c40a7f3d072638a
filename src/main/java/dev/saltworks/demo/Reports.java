package dev.saltworks.demo;

import com.sun.net.httpserver.HttpExchange;
import dev.saltworks.api.Json;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An asynchronous report API: {@code POST /reports} requests a report, {@code /reports/ID} returns its status, and
 * {@code /reports/ID/file} its CSV.
 */
final class Reports {
    private static final Pattern PATH = Pattern.compile("/reports/(\\d{1,9})(/file)?");
    private static final int POLLS_UNTIL_READY = 2;

    private final Function<LocalDate, Map<Integer, Integer>> clicksByCampaign;
    private final List<Report> reports = new CopyOnWriteArrayList<>();

    private record Report(LocalDate day, AtomicInteger polls) {}

    Reports(Function<LocalDate, Map<Integer, Integer>> clicksByCampaign) {
        this.clicksByCampaign = clicksByCampaign;
    }

    synchronized void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
            if (exchange.getRequestMethod().equals("POST")) {
                LocalDate day = LocalDate.parse(AdsApi.body(exchange).get("day").text());
                reports.add(new Report(day, new AtomicInteger()));
                AdsApi.sendJson(exchange, Json.object().with("reportId", reports.size() - 1));
            } else if (!path.matches() || Integer.parseInt(path.group(1)) >= reports.size()) {
                exchange.sendResponseHeaders(404, -1);
            } else {
                show(exchange, Integer.parseInt(path.group(1)), path.group(2) != null);
            }
        }
    }

    private void show(HttpExchange exchange, int id, boolean file) throws IOException {
        Report report = reports.get(id);
        if (!file) {
            String status = report.polls().incrementAndGet() > POLLS_UNTIL_READY ? "ready" : "running";
            AdsApi.sendJson(exchange, Json.object().with("reportId", id).with("status", status));
        } else if (report.polls().get() <= POLLS_UNTIL_READY) {
            exchange.sendResponseHeaders(409, -1);
        } else {
            StringBuilder csv = new StringBuilder("day,campaign,clicks\n");
            clicksByCampaign
                    .apply(report.day())
                    .forEach((campaign, clicks) ->
                            csv.append(report.day() + ",campaign-" + campaign + "," + clicks + "\n"));
            AdsApi.send(exchange, 200, "text/csv", csv);
        }
    }
}
