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

/** What a response seems to say about paging, going by the usual names. Each clue is a path, or a header's name. */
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

    /** Nothing under {@code records} is a clue, as a record's members may be called anything. */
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

    private static Optional<String> first(Map<String, ?> values, Pattern name, Predicate<Object> value) {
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

    /** The lists that lie in no other, by their paths. */
    public Map<String, List<?>> lists() {
        return lists;
    }

    /** Every value and list that lies in no list, by its path. */
    public Map<String, Object> values() {
        Map<String, Object> values = new LinkedHashMap<>(leaves);
        values.putAll(lists);
        return values;
    }

    public boolean linksToNext() {
        return headers.getOrDefault("link", "").matches(".*rel=\"?next.*");
    }

    public Optional<String> nextUrl() {
        return first(leaves, NEXT_URL, value -> value.toString().matches("https?://.*|/.*[?/].*"));
    }

    public Optional<String> cursor() {
        return first(leaves, CURSOR, value -> !(value instanceof Boolean));
    }

    public Optional<String> pageCount() {
        return first(leaves, PAGES, above(-1)).or(() -> first(headers, PAGES, above(-1)));
    }

    /** A count in the body that equals the page's rows may be just that. */
    public Optional<String> total(long rows) {
        return first(leaves, TOTAL, value -> value instanceof Long count && count > rows)
                .or(() -> first(headers, TOTAL, above(-1)));
    }

    /** The path of a flag for more pages, or after "!" of one for the last page. */
    public Optional<String> flag() {
        return first(leaves, MORE, Boolean.class::isInstance)
                .or(() -> first(leaves, END, Boolean.class::isInstance).map(path -> "!" + path));
    }

    /** A flag that says that more pages follow. */
    public Optional<String> flagOfMorePages() {
        return first(aboutThePage(), MORE, Boolean.TRUE::equals);
    }

    /** What says that a page of so many rows is not the last. Counts say so only of a first page. */
    public Optional<String> ofMorePages(long rows, boolean firstPage) {
        Map<String, Object> near = aboutThePage();
        Optional<String> flag = flagOfMorePages();
        if (flag.isPresent()) {
            return flag;
        }
        if (rows == 0
                || first(near, MORE, Boolean.FALSE::equals).isPresent()
                || first(near, END, Boolean.TRUE::equals).isPresent()) {
            return Optional.empty();
        }
        return linksToNext()
                ? Optional.of("Link")
                : first(near, NEXT, value -> !value.toString().matches("|false|0|-1"))
                        .or(() -> firstPage
                                ? first(near, PAGES, above(1)).or(() -> first(near, TOTAL, above(rows)))
                                : Optional.empty());
    }

    private Map<String, Object> aboutThePage() {
        Map<String, Object> near = new LinkedHashMap<>(leaves);
        near.keySet().removeIf(path -> !isAboutThePage(path));
        near.putAll(headers);
        return near;
    }

    /** It lies at the top, beside the records, or in a member that is named for paging. */
    private boolean isAboutThePage(String path) {
        String parent = path.substring(0, path.lastIndexOf('.') + 1);
        return parent.isEmpty()
                || path.startsWith("@")
                || (records != null && records.text().startsWith(parent))
                || PAGING.matcher(parent).matches();
    }
}
