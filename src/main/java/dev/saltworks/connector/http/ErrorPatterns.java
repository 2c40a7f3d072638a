package dev.saltworks.connector.http;

import dev.saltworks.schema.Values;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Common field names and phrases of error responses. */
final class ErrorPatterns {
    private static final Pattern FAILURE = Pattern.compile(
            "(?i)(?<!no |without |0 )\\b(errors?(?!:? ?0\\b)|exception|fail(ed|ure)(?!:? ?0\\b)|exceed(ed|s)|quota|throttl\\w+|rate.?limit(ed)?|over( \\w+)? limit|not ?ok"
                    + "|limit (reached|hit)|too (many|busy|fast)|try (again|later)|retry (after|later|in)|slow down|unavailable"
                    + "|unauthori[sz]ed|forbidden|denied|invalid|expired|timed.?out|timeout|maintenance|server (is )?busy|truncated)\\b");

    private static final Pattern NO_ROWS = Pattern.compile(
            "(?i)\\b(no|zero)[ _-]?(more|data|rows?|records?|results?|items?|match)|not[ _-]?found|\\bempty\\b");
    private static final Pattern LAST_PAGE = Pattern.compile(
            "(?i)\\b(page|offset)\\b.{0,40}(exceed|out of (range|bounds)|beyond|too (high|large)|not exist)"
                    + "|(no such|invalid|last) page|no more|out of range|end of (the )?(list|results|data)");
    private static final Pattern OUTAGE = Pattern.compile(
            "(?i)expired|timed.?out|timeout|unavailable|maintenance|quota|throttl|rate.?limit|too many|try again|\\b(busy|down)\\b");
    private static final Pattern NOT_READY =
            Pattern.compile("(?i)pending|processing|queued|running|in.?progress|not.?ready");
    private static final Pattern HARMLESS =
            Pattern.compile("(?i)|\\[]|\\{}|0+|20\\d|false|null|none|ok(ay)?|success(ful)?|no[ _-]?errors?");

    // Names are matched as their letters alone, in lower case.
    private static final Pattern ERROR = Pattern.compile("(has|is|partialfailure)?errors?|err|fault|exception");
    private static final Pattern ERROR_CODE = Pattern.compile("err(or)?(code|no|num|number)");
    private static final Pattern ERROR_TEXT = Pattern.compile("err(or)?(messages?|msg|description|text|details?)");
    private static final Pattern MESSAGE =
            Pattern.compile(".*(messages?|msg)|details?|notes?|notices?|info(rmation)?|warnings?|reason");
    private static final Pattern STATUS = Pattern.compile("(http)?status(code)?");
    private static final Pattern OUTCOME = Pattern.compile("ok|(is)?success(ful)?|succeeded|stat|status");
    private static final Pattern INCOMPLETE =
            Pattern.compile("timedout|incomplete(results|search)?|partial(results?)?");
    private static final Pattern ABOUT_REQUEST = Pattern.compile(
            "(sub)?code|title|description|result|type|object|kind|hint|path|instance|time(stamp)?|took|meta|version|jsonrpc|retryafter"
                    + "|(request|trace|correlation|log)id|(docs?|documentation|help|moreinfo)(url)?");

    private static final Pattern NOT_LETTERS = Pattern.compile("[^A-Za-z]");

    private ErrorPatterns() {}

    static String letters(Object name) {
        return NOT_LETTERS.matcher(String.valueOf(name)).replaceAll("").toLowerCase(Locale.ROOT);
    }

    static boolean mentionsFailure(String text) {
        return FAILURE.matcher(text).find();
    }

    static boolean mentionsNoRows(String text) {
        return NO_ROWS.matcher(text).find();
    }

    /** Whether the text says that the page which was asked for lies past the last. */
    static boolean mentionsLastPage(String text) {
        return LAST_PAGE.matcher(text.replace('_', ' ')).find();
    }

    /** Whether the text names a cause that could occur on any page. */
    static boolean mentionsOutage(String text) {
        return OUTAGE.matcher(text).find();
    }

    /** Whether a value says nothing, or that all is well. An error object may say so by its code. */
    static boolean isHarmless(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            return members.get("code") != null
                    ? isHarmless(members.get("code"))
                    : members.values().stream().allMatch(ErrorPatterns::isHarmless);
        }
        return value instanceof List<?> items
                ? items.stream().allMatch(ErrorPatterns::isHarmless)
                : value == null || HARMLESS.matcher(Values.text(value)).matches();
    }

    /** Whether the object has an error, says that it failed, or admits that it is incomplete. */
    static boolean declaresError(Map<?, ?> members) {
        return errors(members).findAny().isPresent()
                || members.entrySet().stream()
                        .anyMatch(member -> isBadOutcome(letters(member.getKey()), member.getValue()));
    }

    /** The values of the object's error members. An error code takes precedence over an error text. */
    static Stream<Object> errors(Map<?, ?> members) {
        Pattern detail = valuesOf(members, ERROR_CODE).findAny().isPresent() ? ERROR_CODE : ERROR_TEXT;
        return Stream.concat(valuesOf(members, ERROR), valuesOf(members, detail))
                .filter(value -> !isHarmless(value));
    }

    private static boolean isBadOutcome(String name, @Nullable Object value) {
        String text = value == null || value instanceof Map || value instanceof List ? "" : Values.text(value);
        return (text.matches("(?i)error|fail.*|nok") && (OUTCOME.matcher(name).matches() || name.equals("result")))
                || (text.equalsIgnoreCase("false") && OUTCOME.matcher(name).matches())
                || (text.matches("[45]\\d\\d") && STATUS.matcher(name).matches())
                || (text.equals("true") && INCOMPLETE.matcher(name).matches());
    }

    /**
     * Whether a message mentions a failure, a status says "not yet", or a code is one of HTTP's errors. This is
     * evidence only in a response without records.
     */
    static boolean hintsAtError(Map<?, ?> members) {
        return Stream.concat(valuesOf(members, MESSAGE), valuesOf(members, STATUS))
                        .anyMatch(text -> !(text instanceof Map)
                                && mentionsFailure(Values.text(text).replace('_', ' ')))
                || valuesOf(members, STATUS)
                        .anyMatch(
                                status -> NOT_READY.matcher(Values.text(status)).matches())
                || Values.text(Objects.requireNonNullElse(members.get("code"), ""))
                        .matches("4[0-2]\\d|50\\d");
    }

    static boolean isMessage(Object name) {
        return isAny(name, ERROR, ERROR_CODE, ERROR_TEXT, MESSAGE);
    }

    /** Whether the name is one that error documents have. */
    static boolean isErrorFieldName(Object name) {
        return isMessage(name) || isAny(name, STATUS, OUTCOME, INCOMPLETE, ABOUT_REQUEST);
    }

    static boolean isStatus(Object name) {
        return isAny(name, STATUS, OUTCOME) || letters(name).equals("code");
    }

    private static boolean isAny(Object name, Pattern... kinds) {
        String letters = letters(name);
        return Stream.of(kinds).anyMatch(kind -> kind.matcher(letters).matches());
    }

    private static Stream<Object> valuesOf(Map<?, ?> members, Pattern name) {
        return members.entrySet().stream()
                .filter(member -> member.getValue() != null
                        && name.matcher(letters(member.getKey())).matches())
                .map(Map.Entry::getValue);
    }
}
