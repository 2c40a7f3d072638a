package dev.saltworks.connector.http;

import dev.saltworks.connector.PaginationDetector;
import dev.saltworks.format.Body;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.format.RecordBuffer;
import dev.saltworks.plan.Position;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Detects errors and notices that come with a 2xx status, and would pass for records or for the last page. */
record ErrorDetector(@Nullable FieldPath dataField, ExpectedColumns expected) {
    /** A CSV with more rows than this is not taken for an error text. */
    private static final int MAX_TEXT_ROWS = 5;

    private static final int MAX_NOTICE_MEMBERS = 4;
    private static final int MAX_FIELDS = 64;

    /** The members of an envelope in which a source reports on the request. */
    private static final Pattern STATUS_OBJECT =
            Pattern.compile("(response)?(meta(data)?|header|status)|response|result");

    private static final Pattern ID = Pattern.compile("(?i)_?(id|uuid|guid)");

    private static final Pattern ENTITY_STATUS = Pattern.compile("status|result|error(message|code)?");

    /** The names of paging and request metadata, which a page has with or without rows. */
    private static final Pattern PAGE_METADATA = Pattern.compile(
            ".*(total|count|pages?|offset|size|start|next|prev(ious)?|cursor|token|more|url|href|link)|(total|next|page|start|has|is).*"
                    + "|limit|first|last|self|done|kind|object|type|etag|id|requestid|took|time(stamp)?|(api)?version");

    /** Whether the body is an error, or has one beside or after its records. */
    boolean findsError(Body body, Position at) {
        if (body.csv() != null) {
            return isErrorText(body, body.csv(), at);
        }
        boolean empty = body.records().size() == 0;
        if (dataField != null
                && (empty
                        ? emptyPageIsError(body, at)
                        : envelopes(body).anyMatch(ErrorDetector::isErrorBesideRecords))) {
            return true;
        }
        if (empty || body.envelope() == null) {
            return false;
        }
        if (dataField == null
                && body.envelope() instanceof Map<?, ?> members
                && body.records().last().containsKey(Body.MEMBER_NAME)) {
            return ErrorPatterns.declaresError(members);
        }
        boolean listed = (dataField == null ? body.envelope() : dataField.in(body.envelope())) instanceof List;
        return (listed || body.records().size() > 1)
                ? endsInError(body.records(), at)
                : isErrorDocument(body.records().last(), at);
    }

    /** An object with an id, such as a build around its steps, may have a status and an error of its own. */
    private static boolean isErrorBesideRecords(Map<?, ?> envelope) {
        Map<?, ?> aboutRequest = new HashMap<>(envelope);
        if (hasId(envelope)) {
            aboutRequest
                    .keySet()
                    .removeIf(name ->
                            ENTITY_STATUS.matcher(ErrorPatterns.letters(name)).matches());
        }
        return ErrorPatterns.declaresError(aboutRequest);
    }

    private static boolean hasId(Map<?, ?> members) {
        return !members.containsKey("jsonrpc")
                && members.entrySet().stream()
                        .anyMatch(member ->
                                ID.matcher(String.valueOf(member.getKey())).matches() && member.getValue() != null);
    }

    private boolean emptyPageIsError(Body body, Position at) {
        if (envelopes(body).anyMatch(ErrorPatterns::declaresError)) {
            return true;
        }
        Map<String, Object> values = envelopeValues(body);
        String words = values.values().stream().map(Values::text).collect(Collectors.joining("\n"));
        if (at.pages() > 0 && ErrorPatterns.mentionsLastPage(words) && !ErrorPatterns.mentionsOutage(words)) {
            return false;
        }
        boolean statusChanged = at.fields() != null
                && !ErrorPatterns.mentionsNoRows(words)
                && values.entrySet().stream()
                        .anyMatch(value -> ErrorPatterns.isStatus(lastName(value.getKey()))
                                && !isPageMetadata(value.getKey(), value.getValue(), at));
        return statusChanged || envelopes(body).anyMatch(ErrorPatterns::hintsAtError);
    }

    /** Whether a body without its list reports a failure rather than an empty result. */
    boolean explainsMissingList(Body body) {
        Predicate<Map<?, ?>> fails =
                part -> ErrorPatterns.declaresError(part) && !ErrorPatterns.mentionsNoRows(Values.text(part));
        return envelopes(body).anyMatch(fails.or(ErrorPatterns::hintsAtError));
    }

    /** Many sources leave the list out of the page after the last. Such a page has nothing that a page with rows would not have. */
    boolean isPageWithoutList(Body body, Position at) {
        return at.pages() > 0
                && (dataField == null || ErrorPatterns.isHarmless(dataField.in(body.envelope())))
                && envelopeValues(body).entrySet().stream()
                        .allMatch(value -> isPageMetadata(value.getKey(), value.getValue(), at));
    }

    private static boolean isPageMetadata(String path, Object value, Position at) {
        String name = lastName(path);
        if (ErrorPatterns.isHarmless(value) || wasOnEarlierPage(path + "=" + value, at)) {
            return true;
        }
        if (ErrorPatterns.isStatus(name)) {
            return Values.text(value).matches("(?i)true|1|done|completed?|finished|ready")
                    || ErrorPatterns.mentionsNoRows(Values.text(value));
        }
        return ErrorPatterns.isMessage(name)
                ? ErrorPatterns.mentionsNoRows(Values.text(value)) || ErrorPatterns.mentionsLastPage(Values.text(value))
                : wasOnEarlierPage(path, at)
                        || PAGE_METADATA.matcher(ErrorPatterns.letters(name)).matches();
    }

    /**
     * The hashes for {@link Position#fields}: of the envelope's field names if there is one, else of the last record's.
     * A message or status is hashed with its value.
     */
    Set<Integer> fields(Body body) {
        Stream<String> names = dataField != null && body.csv() == null
                ? envelopeValues(body).entrySet().stream()
                        .map(value -> ErrorPatterns.isMessage(lastName(value.getKey()))
                                        || ErrorPatterns.isStatus(lastName(value.getKey()))
                                ? value.getKey() + "=" + value.getValue()
                                : value.getKey())
                : body.records().last().keySet().stream();
        return names.limit(MAX_FIELDS).map(String::hashCode).collect(Collectors.toSet());
    }

    private static String lastName(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    private static boolean wasOnEarlierPage(String name, Position at) {
        return at.fields() != null && at.fields().contains(name.hashCode());
    }

    private Map<String, Object> envelopeValues(Body body) {
        return new PaginationDetector(body.envelope(), dataField, Map.of()).values();
    }

    /** The objects around the records, and those beside them that report on the request. None holds the records. */
    private Stream<Map<?, ?>> envelopes(Body body) {
        return envelopes(body.envelope(), dataField == null ? "" : dataField.text());
    }

    private static Stream<Map<?, ?>> envelopes(@Nullable Object value, String pathToData) {
        if (value instanceof List<?> items && pathToData.startsWith("0.") && !items.isEmpty()) {
            return envelopes(items.get(0), pathToData.substring(2));
        }
        if (!(value instanceof Map<?, ?> members)) {
            return Stream.of();
        }
        Map<Object, Object> own = new LinkedHashMap<>(members);
        own.remove(pathToData);
        // Elasticsearch counts the shards that gave no rows.
        if (members.get("_shards") instanceof Map<?, ?> shards && !ErrorPatterns.isHarmless(shards.get("failed"))) {
            own.put("incomplete", true);
        }
        List<Map<?, ?>> found = new ArrayList<>();
        own.entrySet().removeIf(member -> {
            String step = member.getKey() + ".";
            boolean leadsToData = pathToData.startsWith(step);
            if (leadsToData
                    || STATUS_OBJECT
                            .matcher(ErrorPatterns.letters(member.getKey()))
                            .matches()) {
                envelopes(member.getValue(), leadsToData ? pathToData.substring(step.length()) : "")
                        .forEach(found::add);
            }
            return leadsToData;
        });
        found.add(own);
        return found.stream();
    }

    /** A lone object may be a record that has a field named "error". Its key or its other fields show that. */
    private boolean isErrorDocument(Map<String, Object> document, Position at) {
        boolean hasKey = expected.required().stream().anyMatch(key -> new FieldPath(key).in(document) != null);
        if (hasId(document) || (hasKey && !document.containsKey("jsonrpc"))) {
            return false;
        }
        List<String> own = dataFields(document);
        if (own.isEmpty() && (ErrorPatterns.declaresError(document) || ErrorPatterns.hintsAtError(document))) {
            return true;
        }
        if (hasErrorText(document) && !expected.stored().containsAll(own)) {
            return true;
        }
        boolean isNotice = own.isEmpty()
                || (document.size() <= MAX_NOTICE_MEMBERS
                        && document.values().stream()
                                .anyMatch(value -> value instanceof String text
                                        && text.strip().contains(" ")));
        return hasNoKnownColumn(document.keySet(), at) && (isNotice || at.pages() > 0);
    }

    /** A source that fails while it streams may close with an error instead of a record. */
    private boolean endsInError(RecordBuffer records, Position at) {
        Map<String, Object> last = records.last();
        boolean likeOthers = expected.stored().containsAll(last.keySet())
                || (records.size() > 1 && records.first().keySet().containsAll(last.keySet()));
        boolean isNotice = records.size() == 1 && !last.isEmpty() && hasNoKnownColumn(last.keySet(), at);
        return !likeOthers
                && (isNotice || hasErrorText(last))
                && dataFields(last).isEmpty();
    }

    /** A number may be a count of errors. */
    private static boolean hasErrorText(Map<String, Object> record) {
        return ErrorPatterns.errors(record).anyMatch(error -> !(error instanceof Number));
    }

    /** The fields that have a value, and whose names error documents do not use. */
    private static List<String> dataFields(Map<String, Object> record) {
        return record.keySet().stream()
                .filter(name -> !ErrorPatterns.isErrorFieldName(name)
                        && !Values.text(Objects.requireNonNullElse(record.get(name), ""))
                                .matches("|\\[]|\\{}"))
                .toList();
    }

    /** Whether columns are known, from the job, its table or an earlier page, and none of them is among these. */
    private boolean hasNoKnownColumn(Collection<String> names, Position at) {
        boolean known = expected.all().findAny().isPresent() || (at.fields() != null && dataField == null);
        return known
                && names.stream()
                        .noneMatch(name -> wasOnEarlierPage(name, at)
                                || expected.all()
                                        .anyMatch(column -> column.equals(name) || column.startsWith(name + ".")));
    }

    /** Any prose is valid CSV: a header with few rows or none. */
    private boolean isErrorText(Body body, Body.Csv csv, Position at) {
        long rows = body.records().size();
        if (rows > MAX_TEXT_ROWS || ErrorPatterns.mentionsFailure(csv.footer())) {
            return ErrorPatterns.mentionsFailure(csv.footer());
        }
        List<String> header = csv.header();
        if (header.isEmpty()) {
            return rows == 1
                    && isProse(
                            body.records().last().values().stream()
                                    .filter(Objects::nonNull)
                                    .map(Values::text)
                                    .toList(),
                            csv,
                            0);
        }
        if (header.stream()
                .anyMatch(name -> wasOnEarlierPage(name, at) || expected.all().anyMatch(name::equals))) {
            return false;
        }
        boolean namesError = header.stream().allMatch(ErrorPatterns::isErrorFieldName)
                && rows == 1
                && isErrorDocument(body.records().last(), at);
        return namesError
                || isProse(header, csv, rows)
                || (hasNoKnownColumn(header, at) && (rows == 0 || header.size() == 1));
    }

    /** A sentence is one cell, or has a space after each comma. */
    private static boolean isProse(List<String> line, Body.Csv csv, long rowsBelow) {
        String text = String.join(", ", line);
        int longest = line.stream()
                .mapToInt(cell -> cell.split("\\s+", -1).length)
                .max()
                .orElse(0);
        if (line.size() == 1) {
            return ErrorPatterns.mentionsFailure(text) || (rowsBelow == 0 && longest > 2);
        }
        return csv.spaced()
                && rowsBelow == 0
                && longest > 1
                && (ErrorPatterns.mentionsFailure(text) || text.matches("(?s).*[.!]"));
    }
}
