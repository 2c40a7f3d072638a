package dev.saltworks.job;

import dev.saltworks.job.Parameter.Role;
import dev.saltworks.schema.FieldPath;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How one query's pages follow each other.
 *
 * @param link whether the next address is in a {@code Link} header
 * @param more a flag that says whether more pages follow or, if {@code moreMeansEnd}, that none does
 * @param exactTotal whether coming short of the total fails the unit
 * @param cap the most rows that the source gives for one query
 */
public record Paging(
        Style style,
        Counter offset,
        Counter size,
        Counter number,
        @Nullable Session session,
        boolean link,
        @Nullable FieldPath next,
        @Nullable FieldPath more,
        boolean moreMeansEnd,
        @Nullable FieldPath total,
        boolean exactTotal,
        long cap)
        implements Serializable {
    /** What carries a query from one page to the next. */
    public enum Style {
        SINGLE,
        POLLING,
        OFFSET,
        NUMBER,
        CURSOR,
        NEXT_URL;

        /** Whether any page can be asked for without the pages before it. */
        public boolean isPositional() {
            return this == OFFSET || this == NUMBER;
        }
    }

    /** A paging value: what the first request sends, and where a response reports it. */
    public record Counter(@Nullable Long initial, @Nullable FieldPath field) implements Serializable {}

    /** The cursor or status field, with the values that end or fail the query. */
    public record Session(
            FieldPath field,
            @Nullable Pattern done,
            @Nullable Pattern failed) implements Serializable {}

    static Paging read(Settings settings, RequestSpec request) {
        Setting pagination = settings.get(Key.PAGINATION).only("fields", "initialvalues");
        Session session = session(settings.get(Key.SESSION_KEY));
        Setting next = settings.get(Key.PAGE_NEXT);
        boolean link = next.text("").equalsIgnoreCase("link");
        String more = settings.get(Key.PAGE_MORE).text("");
        Paging paging = new Paging(
                style(request, session, next.isSet()),
                counter(pagination, 0),
                counter(pagination, 1),
                counter(pagination, 2),
                session,
                link,
                link ? null : next.path(),
                more.isEmpty() ? null : new FieldPath(more.replaceFirst("^!\\s*", "")),
                more.startsWith("!"),
                settings.get(Key.TOTAL_COUNT).path(),
                settings.get(Key.TOTAL_CHECK).word("fail", "fail", "warn").equals("fail"),
                settings.get(Key.RESULT_CAP).whole(Long.MAX_VALUE, 1, Long.MAX_VALUE));
        if (settings.allReadable()) {
            paging.check(settings, request);
        }
        return paging;
    }

    private static Style style(RequestSpec request, @Nullable Session session, boolean nextUrl) {
        if (nextUrl) {
            return Style.NEXT_URL;
        }
        if (request.sends(Role.SESSION)) {
            return Style.CURSOR;
        }
        if (request.sends(Role.PAGESTART)) {
            return Style.OFFSET;
        }
        if (request.sends(Role.PAGENO)) {
            return Style.NUMBER;
        }
        return session != null && session.done() != null ? Style.POLLING : Style.SINGLE;
    }

    /** Paging that is set up by halves would read the first page and call it all. */
    private void check(Settings settings, RequestSpec request) {
        boolean unpaged = style == Style.SINGLE || style == Style.POLLING;
        if (style == Style.CURSOR && session == null) {
            settings.get(Key.SESSION_KEY)
                    .fault("is missing, but a session parameter sends a cursor. Say where the response has it, as in"
                            + " {\"name\": \"next\"}.");
        }
        if (style == Style.SINGLE && session != null && session.failed() == null) {
            settings.get(Key.SESSION_KEY)
                    .fault("the cursor is never sent, so only the first page would be read. Add a parameter such as"
                            + " {\"name\": \"cursor\", \"type\": \"session\"}.");
        }
        if (unpaged && !settings.get(Key.PAGINATION).value().members().isEmpty()) {
            settings.get(Key.PAGINATION)
                    .warn("no parameter sends an offset or a page number, so only the first page is read. Add one of"
                            + " type pagestart or pageno.");
        }
        if (request.sends(Role.PAGENO) && number.initial() == null && number.field() == null) {
            settings.get(Key.PAGINATION)
                    .warn("the first page's number is not given, so the second is taken to be 1. Give it as the third"
                            + " of \"initialvalues\", as in [0, 100, 1].");
        }
    }

    private static Counter counter(Setting pagination, int index) {
        List<Setting> values = pagination.get("initialvalues").items();
        List<Setting> fields = pagination.get("fields").items();
        Long initial = index < values.size() && values.get(index).isSet()
                ? values.get(index).whole(0, 0, Long.MAX_VALUE)
                : null;
        // DIL's users write 0 for a page size that they do not send.
        boolean noSize = index == 1 && Long.valueOf(0).equals(initial);
        return new Counter(
                noSize ? null : initial,
                index < fields.size() ? fields.get(index).path() : null);
    }

    private static @Nullable Session session(Setting key) {
        if (key.only("name", "condition", "failCondition", "initValue")
                .value()
                .members()
                .isEmpty()) {
            return null;
        }
        return new Session(
                new FieldPath(key.get("name").required("Name the response's field that holds the cursor or status.")),
                key.get("condition").only("regexp").get("regexp").regex(),
                key.get("failCondition").only("regexp").get("regexp").regex());
    }
}
