package dev.saltworks.config.init;

import dev.saltworks.api.Json;
import dev.saltworks.config.RecordGuesses;
import dev.saltworks.connector.PaginationDetector;
import dev.saltworks.input.LinkHeader;
import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds out how an address is paged, by trying each likely way until one brings a second page. */
final class PagingProbe {
    static final List<String> PAGE_NAMES = List.of("page", "_page", "page_number", "pageNumber", "page[number]");
    static final List<String> OFFSET_NAMES =
            List.of("offset", "_start", "skip", "start", "startAt", "$skip", "page[offset]");
    static final List<String> CURSOR_NAMES = List.of(
            "cursor",
            "after",
            "page_token",
            "pageToken",
            "starting_after",
            "start_cursor",
            "continuation",
            "next",
            "_next");

    private final OriginClient client;
    private final OriginClient.Response first;
    private final @Nullable FieldPath records;

    /** Of the names, where the rows are arrays. */
    private final @Nullable FieldPath columns;

    private final PaginationDetector detector;
    private final List<?> rows;

    /**
     * Paging that has brought a second page.
     *
     * @param parameter the one that it sends; empty for none
     */
    record Proof(Json paging, String parameter, List<?> secondPage) {}

    PagingProbe(
            OriginClient client,
            OriginClient.Response first,
            @Nullable FieldPath records,
            @Nullable FieldPath columns) {
        this.columns = columns;
        this.client = client;
        this.first = first;
        this.records = records;
        this.detector =
                new PaginationDetector(records == null ? null : first.json().value(), records, first.headers());
        this.rows = rowsOf(first);
    }

    /** The address without what makes it that of a later page, since the rows before would never be read. */
    static HttpUrl firstPage(HttpUrl url, OriginClient.Response response) {
        Map<String, Map<String, String>> links =
                LinkHeader.parse(response.headers().getOrDefault("link", ""));
        Optional<HttpUrl> other = Stream.of("next", "prev")
                .map(relation -> links.getOrDefault(relation, Map.of()).get("url"))
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> {
                    PaginationDetector detector =
                            new PaginationDetector(response.json().value(), null, response.headers());
                    return detector.nextUrl()
                            .map(path -> Json.of(detector.values().get(path)).text(""));
                })
                .map(url::resolve);
        HttpUrl.Builder first = url.newBuilder();
        for (String name : url.queryParameterNames()) {
            String value = Objects.toString(url.queryParameter(name), "");
            boolean moves = other.map(address -> address.queryParameter(name))
                    .filter(next -> !next.equals(value))
                    .isPresent();
            boolean counts = value.matches("\\d{1,7}") && (PAGE_NAMES.contains(name) || OFFSET_NAMES.contains(name));
            if ((moves || counts) && (!value.matches("[01]") || links.containsKey("prev"))) {
                // A server that takes _page gives everything at once without it.
                boolean needsPage = PAGE_NAMES.contains(name) && name.startsWith("_");
                first = needsPage ? first.setQueryParameter(name, "1") : first.removeAllQueryParameters(name);
            }
        }
        return first.build();
    }

    List<?> rowsOf(OriginClient.Response response) {
        Object body = response.json().value();
        return response.isSuccess() && (records == null ? body : records.in(body)) instanceof List<?> items
                ? named(items, columns == null ? null : columns.in(body))
                : List.of();
    }

    private static List<?> named(List<?> items, @Nullable Object columnNames) {
        if (!(columnNames instanceof List<?> names)) {
            return items;
        }
        List<String> texts = names.stream().map(String::valueOf).toList();
        return items.stream()
                .filter(List.class::isInstance)
                .map(cells -> ColumnNames.zip(texts, (List<?>) cells))
                .toList();
    }

    Optional<Proof> prove(Optional<String> key) {
        return rows.isEmpty()
                ? Optional.empty()
                : byAddress()
                        .or(this::byCursor)
                        .or(() -> key.flatMap(this::byLastKey))
                        .or(this::byPosition)
                        .map(this::withTotal);
    }

    /** The rows at an address, if there are some and none was on the first page. */
    private Optional<List<?>> newRows(HttpUrl url) {
        return Optional.<List<?>>of(rowsOf(client.get(url)))
                .filter(next -> !next.isEmpty() && Collections.disjoint(identities(next), identities(rows)));
    }

    /**
     * A row is known by its id if it has one, as a counter in it may have changed between two requests. Else the queries of its addresses
     * do not count, since they may only repeat the request.
     */
    private List<Object> identities(List<?> some) {
        Optional<FieldPath> key = RecordGuesses.key(rows).map(FieldPath::new);
        return some.stream()
                .map(row -> key.map(path -> path.in(row))
                        .orElseGet(() ->
                                Json.of(row).mapText(text -> text.replaceFirst("(?s)^(https?://[^?]*)\\?.*", "$1"))))
                .toList();
    }

    private HttpUrl with(String parameter, Object value) {
        return first.url()
                .newBuilder()
                .setQueryParameter(parameter, Values.text(value))
                .build();
    }

    private Optional<Proof> byAddress() {
        String link = LinkHeader.parse(first.headers().getOrDefault("link", ""))
                .getOrDefault("next", Map.of())
                .get("url");
        Optional<String> path = detector.nextUrl();
        HttpUrl next = Optional.ofNullable(link)
                .or(() -> path.map(this::valueAt))
                .map(first.url()::resolve)
                .orElse(null);
        if (next == null) {
            return Optional.empty();
        }
        Json paging = Json.object().with("next", link != null ? "link" : path.orElseThrow());
        HttpUrl own = next.newBuilder()
                .scheme(first.url().scheme())
                .host(first.url().host())
                .port(first.url().port())
                .build();
        return newRows(own)
                .map(second -> new Proof(
                        !client.isOwn(next) ? paging.with("rebase", true) : link != null ? Json.of("link") : paging,
                        "",
                        second));
    }

    private String valueAt(String path) {
        return Json.of(detector.values().get(path)).text("");
    }

    private Optional<Proof> byCursor() {
        return detector.cursor().filter(path -> !valueAt(path).isEmpty()).flatMap(path -> {
            String name = path.substring(path.lastIndexOf('.') + 1);
            return firstOf(
                    Stream.concat(
                            Stream.of(StringUtils.uncapitalize(name.replaceFirst("^(next|end)_?(?=.)", "")), name),
                            CURSOR_NAMES.stream()),
                    parameter -> newRows(with(parameter, valueAt(path)))
                            .map(second -> new Proof(
                                    whileMore(Json.object().with("cursor", path).with("param", parameter)),
                                    parameter,
                                    second)));
        });
    }

    private Json whileMore(Json paging) {
        return detector.flagOfMorePages()
                .map(flag -> paging.with("while", flag))
                .orElse(paging);
    }

    private Optional<Proof> byLastKey(String key) {
        Object last = new FieldPath(key).in(rows.get(rows.size() - 1));
        return last == null || detector.flagOfMorePages().isEmpty()
                ? Optional.empty()
                : firstOf(
                        Stream.of("starting_after", "after", "after_id", "since_id"),
                        parameter -> newRows(with(parameter, last))
                                .map(second -> new Proof(
                                        whileMore(Json.object()
                                                .with("cursor", (records == null ? "" : records + ".") + "-1." + key)
                                                .with("param", parameter)),
                                        parameter,
                                        second)));
    }

    private static Optional<Proof> firstOf(Stream<String> parameters, Function<String, Optional<Proof>> attempt) {
        for (String parameter : parameters.distinct().toList()) {
            Optional<Proof> proof = attempt.apply(parameter);
            if (proof.isPresent()) {
                return proof;
            }
        }
        return Optional.empty();
    }

    /** The names that the address has come first, and then the two that are commonest. */
    private Optional<Proof> byPosition() {
        List<String> all = ListUtils.union(PAGE_NAMES, OFFSET_NAMES);
        return firstOf(
                Stream.of(
                                all.stream().filter(first.url().queryParameterNames()::contains),
                                Stream.of("page", "offset"),
                                all.stream())
                        .flatMap(names -> names),
                parameter -> PAGE_NAMES.contains(parameter) ? byNumber(parameter) : byOffset(parameter));
    }

    /** Page 2 alone proves nothing: where pages count from 0, page 1 would be skipped. */
    private Optional<Proof> byNumber(String parameter) {
        Json paging = Json.object().with("page", parameter);
        List<?> one = rowsOf(client.get(with(parameter, 1L)));
        if (identities(one).equals(identities(rows))) {
            Optional<Proof> fromZero = first.url().queryParameterNames().contains(parameter)
                    ? newRows(with(parameter, 0L)).map(zero -> new Proof(paging.with("first", 0), parameter, zero))
                    : Optional.empty();
            return fromZero.or(() -> newRows(with(parameter, 2L)).map(second -> new Proof(paging, parameter, second)));
        }
        return one.isEmpty() || !Collections.disjoint(identities(one), identities(rows))
                ? Optional.empty()
                : Optional.of(new Proof(paging.with("first", 0), parameter, one));
    }

    /** The offset 1 shows whether rows count from 0 or from 1, and that it is no page number. */
    private Optional<Proof> byOffset(String parameter) {
        List<Object> known = identities(rows);
        List<Object> fromOne = identities(rowsOf(client.get(with(parameter, 1L))));
        boolean countsFromOne = fromOne.equals(known);
        if (fromOne.isEmpty()
                || (known.size() > 1 && !countsFromOne && !fromOne.get(0).equals(known.get(1)))) {
            return Optional.empty();
        }
        Json paging = Json.object().with("offset", parameter);
        return newRows(with(parameter, (long) rows.size() + (countsFromOne ? 1 : 0)))
                .map(second -> new Proof(countsFromOne ? paging.with("first", 1) : paging, parameter, second));
    }

    private Proof withTotal(Proof proof) {
        return detector.total(rows.size() + proof.secondPage().size() - 1L)
                .filter(total -> RecordGuesses.letters(total).contains("total"))
                .map(total -> new Proof(
                        (proof.paging().isObject()
                                        ? proof.paging()
                                        : Json.object().with("next", "link"))
                                .with("total", total),
                        proof.parameter(),
                        proof.secondPage()))
                .orElse(proof);
    }

    /** What the first response hints at, where no second page came. */
    Optional<Json> suspicion() {
        Optional<String> next = detector.values().keySet().stream()
                .filter(path -> RecordGuesses.letters(path).matches(".*next(page)?(url|uri|link)"))
                .findFirst()
                .or(detector::nextUrl);
        return next.map(path -> Json.object().with("next", path))
                .or(() -> detector.cursor()
                        .map(path -> Json.object().with("cursor", path).with("param", "cursor")))
                .or(() -> detector.pageCount()
                        .map(path -> Json.object().with("page", "page").with("pages", path)))
                .or(() -> detector.total(-1)
                        .map(path -> Json.object().with("offset", "offset").with("total", path)));
    }

    /** The field or header that says that there are more rows. */
    Optional<String> signOfMore() {
        return detector.ofMorePages(rows.size(), true);
    }
}
