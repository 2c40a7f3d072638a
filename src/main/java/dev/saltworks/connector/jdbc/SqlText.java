package dev.saltworks.connector.jdbc;

import dev.saltworks.template.Template;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement whose variables are taken out, to be bound as parameters. No value ever becomes part of its text.
 *
 * @param pieces the text before each slot, and after the last
 */
public record SqlText(List<String> pieces, List<Slot> slots) implements Serializable {
    private static final String PLAIN = "(?:[^']++|'')*+";
    private static final String ESCAPED = "(?:[^'\\\\]++|\\\\.|'')*+";
    private static final String TYPE = "\\b(?:date|interval|time(?:stamp)?(?:tz|\\s+with(?:out)?\\s+time\\s+zone)?)";

    /** One parameter: a variable, or a whole literal that holds some. */
    record Slot(Template text, boolean quoted) implements Serializable {}

    public Set<String> variables() {
        Set<String> names = new LinkedHashSet<>();
        slots.forEach(slot -> names.addAll(slot.text().variables()));
        return names;
    }

    /** The URL tells the dialect. */
    public static SqlText of(String statement, String url, Consumer<String> fault) {
        String sql = statement.replaceFirst("[;\\s]+$", "");
        boolean backslashes = url.matches("(?s)jdbc:(mysql|mariadb):.*");
        Matcher token = Pattern.compile("(?is)(?<comment>--[^\n]*|/\\*.*?\\*/)"
                        + "|\\be'" + ESCAPED + "'|\"[^\"]*\"|`[^`]*`|\\$(?<tag>\\w*)\\$.*?\\$\\k<tag>\\$|\\?"
                        + "|(?:(?<type>" + TYPE + ")\\s*|\\bn)?'(?<literal>" + (backslashes ? ESCAPED : PLAIN) + ")'"
                        + "|[\\w.]*+" + Template.VARIABLE.pattern() + "[\\w.]*")
                .matcher(sql);
        List<String> pieces = new ArrayList<>();
        List<Slot> slots = new ArrayList<>();
        StringBuilder piece = new StringBuilder();
        while (token.find()) {
            token.appendReplacement(piece, "");
            Template found = Template.ofVariables(token.group());
            String literal = token.group("literal");
            if (token.group("comment") != null || found.variables().isEmpty()) {
                // PostgreSQL has operators with a question mark, which its driver wants doubled.
                piece.append(found.text().equals("?") && url.startsWith("jdbc:postgresql:") ? "??" : found.text());
            } else if (literal == null ? found.soleVariable().isEmpty() : backslashes && literal.contains("\\")) {
                fault.accept(
                        "the variable in " + found.text()
                                + " cannot be bound, as it is no value by itself nor within plain single quotes. For a table's or column's name use a ${property}.");
            } else {
                String type = token.group("type");
                pieces.add(piece + (type == null ? "" : "CAST("));
                slots.add(
                        literal == null
                                ? new Slot(found, false)
                                : new Slot(Template.ofVariables(literal.replace("''", "'")), true));
                piece = new StringBuilder(type == null ? "" : " AS " + type + ")");
            }
        }
        pieces.add(token.appendTail(piece).toString());
        return new SqlText(List.copyOf(pieces), List.copyOf(slots));
    }
}
