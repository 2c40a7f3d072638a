package dev.saltworks.connector.http;

import dev.saltworks.spec.Columns;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A body's start as a message may show it if the stream drops or hashes fields: its shape and its error, but no record's values. */
final class MaskedBody {
    private static final String STRING = "\"(?:[^\"\\\\]++|\\\\.?)*+\"?";

    /** A value, with its member's name if it has one. The text may stop anywhere. */
    private static final Pattern VALUE = Pattern.compile(
            "(?s)(?:(" + STRING + ")\\s*:\\s*)?(" + STRING + "|-?\\d[\\d.eE+-]*|[\\[{]|true|false|null|$)");

    private static final Pattern ERROR = Pattern.compile("errors?(message|description|code)?");

    private MaskedBody() {}

    static String of(String text, boolean isSuccess, Columns columns) {
        if (!text.stripLeading().matches("(?s)[\\[{].*")) {
            return isSuccess && !text.isBlank()
                    ? "a body that is not shown, as the stream drops or hashes fields"
                    : text;
        }
        Set<String> hidden = columns.hiddenPaths()
                .map(path -> ErrorPatterns.letters(path.substring(path.lastIndexOf('.') + 1)))
                .collect(Collectors.toSet());
        return VALUE.matcher(text).replaceAll(match -> {
            String name = ErrorPatterns.letters(Objects.toString(match.group(1), ""));
            boolean tellsOfError = isSuccess ? ERROR.matcher(name).matches() : ErrorPatterns.isErrorFieldName(name);
            boolean shown = match.group(2).matches("[\\[{]|null|") || (tellsOfError && !hidden.contains(name));
            return Matcher.quoteReplacement(
                    shown ? match.group() : text.substring(match.start(), match.start(2)) + "***");
        });
    }
}
