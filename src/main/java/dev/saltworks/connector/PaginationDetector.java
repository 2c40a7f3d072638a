package dev.saltworks.connector;

import dev.saltworks.schema.FieldPath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Guesses how a response is paged from common field and header names. Each result is a path or a header's name. */
public final class PaginationDetector {
    private static final Pattern TOTAL = Pattern.compile(
            "(x)?total(count|records|results|resultscount|size|rows|items|elements)?|(filteredtablerows|odata)?count");
    private static final Pattern PAGES = Pattern.compile("(x)?(total|num|nb)pages|pagecount|lastpage");
    private static final Pattern NEXT_URL = Pattern.compile(".*(next|after).*");
    private static final Pattern CURSOR = Pattern.compile(".*(cursor|pagetoken|nexttoken|continuation).*|next|after");
    private static final Pattern NEXT = Pattern.compile(
            "(x|odata|(meta)?links|paging)?next(page|records)?(url|uri|link|href|token|cursor|after|offset)?|continuationtoken");
    private static final Pattern PAGING =
            Pattern.compile("(?i).*(meta(data)?|pag(e|ing|ination)|info|links|next|cursors?|records)\\.");
    private static final Pattern MORE = Pattern.compile("hasmore|hasnext(page)?|more");
    private static final Pattern END = Pattern.compile("endofstream|islast(page)?|done");

    private final Map<String, Object> leaves = new LinkedHashMap<>();
    private final Map<String, List<?>> lists = new LinkedHashMap<>();
    private final Map<String, String> headers;
    private final @Nullable FieldPath records;

    /** Everything under {@code records} is ignored, as a record's fields may have any name. */
    public PaginationDetector(@Nullable Object envelope, @Nullable FieldPath records, Map<String, String> headers) {
        this.headers = headers;
        this.records = records;
        collect(envelope, "");
    }

    private void collect(@Nullable Object value, String path) {
        if (records != null && path.equals(records.text())) {
            return;
        }
        if (value instanceof Map<?, ?> members) {
            members.forEach((name, member) -> collect(member, path.isEmpty() ? (String) name : path + "." + name));
        } else if (value instanceof List<?> items) {
            lists.put(path, items);
        } else {
            leaves.put(path, Objects.requireNonNullElse(value, ""));
        }
    }

    private static Optional<String> findPath(Map<String, ?> values, Pattern name, Predicate<Object> value) {
        return values.entrySet().stream()
                .filter(leaf -> !leaf.getKey().matches("(?i).*(prev|before|start).*") && value.test(leaf.getValue()))
                .map(Map.Entry::getKey)
                .filter(path -> Stream.of(path, path.substring(path.lastIndexOf('.') + 1))
                        .anyMatch(part -> name.matcher(
                                        part.replaceAll("[^A-Za-z]", "").toLowerCase(Locale.ROOT))
                                .matches()))
                .findFirst();
    }

    private static Predicate<Object> above(long least) {
        return value -> value.toString().matches("\\d{1,18}") && Long.parseLong(value.toString()) > least;
    }

    /** The outermost lists, by their paths. */
    public Map<String, List<?>> lists() {
        return lists;
    }

    /** Every scalar and list that is not inside a list, by its path. */
    public Map<String, Object> values() {
        Map<String, Object> values = new LinkedHashMap<>(leaves);
        values.putAll(lists);
        return values;
    }

    public boolean linksToNext() {
        return headers.getOrDefault("link", "").matches(".*rel=\"?next.*");
    }

    public Optional<String> nextUrl() {
        return findPath(leaves, NEXT_URL, value -> value.toString().matches("https?://.*|/.*[?/].*"));
    }

    public Optional<String> cursor() {
        return findPath(leaves, CURSOR, value -> !(value instanceof Boolean));
    }

    public Optional<String> pageCount() {
        return findPath(leaves, PAGES, above(-1)).or(() -> findPath(headers, PAGES, above(-1)));
    }

    /** A count in the body must exceed the page's rows, or it may be only the page's size. */
    public Optional<String> total(long rows) {
        return findPath(leaves, TOTAL, value -> value instanceof Long count && count > rows)
                .or(() -> findPath(headers, TOTAL, above(-1)));
    }

    /** The path of a flag for more pages, or after "!" of one for the last page. */
    public Optional<String> flag() {
        return findPath(leaves, MORE, Boolean.class::isInstance)
                .or(() -> findPath(leaves, END, Boolean.class::isInstance).map(path -> "!" + path));
    }

    /** A flag that says that more pages follow. */
    public Optional<String> flagOfMorePages() {
        return findPath(pageMetadata(), MORE, Boolean.TRUE::equals);
    }

    /** The field or header that suggests further pages. A total or a page count is evidence only on the first page. */
    public Optional<String> ofMorePages(long rows, boolean firstPage) {
        Map<String, Object> metadata = pageMetadata();
        Optional<String> flag = flagOfMorePages();
        if (flag.isPresent()) {
            return flag;
        }
        if (rows == 0
                || findPath(metadata, MORE, Boolean.FALSE::equals).isPresent()
                || findPath(metadata, END, Boolean.TRUE::equals).isPresent()) {
            return Optional.empty();
        }
        return linksToNext()
                ? Optional.of("Link")
                : findPath(metadata, NEXT, value -> !value.toString().matches("|false|0|-1"))
                        .or(() -> firstPage
                                ? findPath(metadata, PAGES, above(1)).or(() -> findPath(metadata, TOTAL, above(rows)))
                                : Optional.empty());
    }

    private Map<String, Object> pageMetadata() {
        Map<String, Object> metadata = new LinkedHashMap<>(leaves);
        metadata.keySet().removeIf(path -> !isPageMetadata(path));
        metadata.putAll(headers);
        return metadata;
    }

    /** Whether the path is at the top level, beside the records, or in a member that is named for paging. */
    private boolean isPageMetadata(String path) {
        String parent = path.substring(0, path.lastIndexOf('.') + 1);
        return parent.isEmpty()
                || path.startsWith("@")
                || (records != null && records.text().startsWith(parent))
                || PAGING.matcher(parent).matches();
    }
}
