package dev.saltworks.input;

import dev.saltworks.api.Json;

/** JSON as people type it: with comments, trailing commas, single quotes and a regular expression's backslashes. */
public final class LooseJson {
    private LooseJson() {}

    /**
     * Rewrites the text as strict JSON, and parses that.
     *
     * @throws IllegalArgumentException naming the line, the column and the remedy, and quoting none of the text
     */
    public static Json parse(String text) {
        String strict = toStrictJson(text);
        try {
            return Json.parse(strict);
        } catch (IllegalArgumentException e) {
            String remedy = strict.matches("(?s).*[\u201C\u201D].*")
                    ? "Replace the curly quotes with straight ones."
                    : "Check the quotes, commas and brackets there.";
            throw new IllegalArgumentException(e.getMessage() + ". " + remedy, e);
        }
    }

    /** Keeps every line break, so that an error's line is the user's. */
    private static String toStrictJson(String text) {
        StringBuilder out = new StringBuilder();
        int comma = -1;
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c == '#' || text.startsWith("//", at) || text.startsWith("/*", at)) {
                int end = text.startsWith("/*", at) ? indexAfter(text, "*/", at + 2) : indexAfter(text, "\n", at);
                out.append(text.substring(at, end).replaceAll("[^\n]", " "));
                at = end;
            } else if (c == '"' || c == '\'') {
                at = copyString(text, at, out);
                comma = -1;
            } else {
                boolean blank = Character.isWhitespace(c) || c == '\u00A0' || c == '\uFEFF';
                if ((c == '}' || c == ']') && comma >= 0) {
                    out.setCharAt(comma, ' ');
                }
                comma = c == ',' ? out.length() : blank ? comma : -1;
                out.append(blank && c != '\n' ? ' ' : c);
                at++;
            }
        }
        return out.toString();
    }

    private static int indexAfter(String text, String end, int from) {
        int found = text.indexOf(end, from);
        return found < 0 ? text.length() : found + end.length();
    }

    private static int copyString(String text, int start, StringBuilder out) {
        char quote = text.charAt(start);
        out.append('"');
        int at = start + 1;
        while (at < text.length()) {
            char c = text.charAt(at++);
            char next = at < text.length() ? text.charAt(at) : ' ';
            if (c == quote) {
                out.append('"');
                break;
            } else if (c == '\\' && "\"\\/bfnrtu'".indexOf(next) >= 0) {
                out.append(next == '\'' ? "" : "\\").append(next);
                at++;
            } else {
                out.append(c == '\\' || c == '"' ? "\\" + c : c == '\t' ? "\\t" : String.valueOf(c));
            }
        }
        return at;
    }
}
