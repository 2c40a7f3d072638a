package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.PaginationDetector;
import dev.saltworks.connector.Paging;
import dev.saltworks.connector.http.HttpOptions;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.spec.StreamSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Guesses, from a first response, the data field, the paging and the key that a job lacks. */
public final class PropertySuggestions {
    private final List<Json> found = new ArrayList<>();
    private final PaginationDetector detector;

    private PropertySuggestions(Page page) {
        detector = new PaginationDetector(page.body().envelope(), null, page.headers());
    }

    /** Each has a {@code property}, a {@code value} and a {@code reason}. */
    public static List<Json> of(StreamSpec spec, Page page, List<Map<String, Object>> records) {
        PropertySuggestions suggestions = new PropertySuggestions(page);
        List<?> rows = records;
        if (spec.decoding().dataField() == null || !page.body().hasData()) {
            rows = suggestions.dataField().orElse(rows);
        }
        boolean pages = spec.connector() instanceof HttpOptions;
        if (pages && ConnectorFactory.of(spec).paging().style() == Paging.Style.SINGLE) {
            suggestions.paging();
        }
        if (pages && ConnectorFactory.of(spec).paging().total() == null) {
            suggestions.total(rows.size());
        }
        if (spec.write().keys().isEmpty()) {
            suggestions.key(rows);
        }
        return suggestions.found;
    }

    private void suggest(String property, Object value, String reason) {
        found.add(Json.object().with("property", property).with("value", value).with("reason", reason));
    }

    private Optional<List<?>> dataField() {
        Optional<Map.Entry<String, List<?>>> longest = detector.lists().entrySet().stream()
                .filter(list ->
                        !list.getKey().isEmpty() && list.getValue().stream().allMatch(Map.class::isInstance))
                .max(Comparator.comparingInt(list -> list.getValue().size()));
        longest.ifPresent(
                list -> suggest("ms.data.field", list.getKey(), "it is the response's longest list of objects"));
        return longest.map(Map.Entry::getValue);
    }

    private void paging() {
        Optional<String> url = detector.nextUrl();
        Optional<String> cursor = detector.cursor();
        if (detector.linksToNext()) {
            suggest("sw.page.next", "Link", "the Link header names a next page");
        } else if (url.isPresent()) {
            suggest("sw.page.next", url.get(), "it holds the address of the next page");
        } else if (cursor.isPresent()) {
            suggest("ms.session.key.field", Map.of("name", cursor.get()), "it looks like a cursor");
            parameter("cursor", "session", "to send the cursor");
        } else if (detector.pageCount().isPresent()) {
            parameter("page", "pageno", "a count of pages suggests page numbers");
            suggest(
                    "ms.pagination",
                    Map.of("initialvalues", List.of(0, 100, 1)),
                    "the last is the first page's number");
        } else if (detector.total(-1).isPresent()) {
            parameter("offset", "pagestart", "a total without a cursor suggests offsets");
        }
        detector.flag().ifPresent(flag -> suggest("sw.page.more", flag, "it says whether more pages follow"));
    }

    private void parameter(String name, String type, String reason) {
        suggest(
                "ms.parameters",
                List.of(Json.object().with("name", name).with("type", type)),
                reason + ": add this, under the name that the API's documentation gives");
    }

    private void total(int rows) {
        detector.total(rows)
                .ifPresent(path -> suggest(
                        "ms.total.count.field", path, "it looks like the total, which proves that no row is missing"));
    }

    private void key(List<?> rows) {
        if (rows.isEmpty() || !(rows.get(0) instanceof Map<?, ?> first)) {
            return;
        }
        first.keySet().stream()
                .map(String::valueOf)
                .filter(name ->
                        name.matches("(?i)_?(id|uuid|guid|key|rowid)|.*[_ -](id|key)") || name.matches(".*[a-z]I[dD]"))
                .filter(name -> rows.stream()
                                .map(new FieldPath(name)::in)
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        == rows.size())
                .min(Comparator.comparingInt(String::length))
                .ifPresent(name -> suggest(
                        "extract.primary.key.fields", name, "it differs in each of these " + rows.size() + " records"));
    }
}
