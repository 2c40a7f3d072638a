package dev.saltworks.template;

import dev.saltworks.api.RefusedException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The place that a parser has reached in a template, and the token there. */
final class Tokens {
    private static final Pattern TOKEN =
            Pattern.compile("(?s)[\\s\\h]*+(?:(-?%}|-}}|[\\p{L}_][\\p{L}\\w]*|\\d+(?:\\.\\d+)?"
                    + "|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|[=!<>]=|//|\\S)|$)");

    /** Far beyond what a person writes, and within any thread's stack. */
    private static final int MAX_DEPTH = 64;

    private static final int MAX_TOKENS = 2_000;

    private final String text;
    private final Matcher matcher;
    private int depth;
    private int count;
    int position;

    Tokens(String text) {
        this.text = text;
        this.matcher = TOKEN.matcher(text);
    }

    /** Empty at the end of the text. */
    String peek() {
        return matcher.region(position, text.length()).lookingAt() ? Objects.toString(matcher.group(1), "") : "";
    }

    String next() {
        String token = peek();
        position = matcher.end();
        if (++count > MAX_TOKENS) {
            throw fault("the expression is too long");
        }
        return token;
    }

    boolean accept(String token) {
        return peek().equals(token) && !next().isEmpty();
    }

    void expect(String token) {
        if (!accept(token)) {
            throw fault(token + " is expected");
        }
    }

    static boolean isName(String token) {
        return !token.isEmpty() && (Character.isLetter(token.charAt(0)) || token.charAt(0) == '_');
    }

    String name() {
        if (!isName(peek())) {
            throw fault("a name is expected");
        }
        return next();
    }

    /** Passes the braces that end an expression or a statement. A minus before them takes the space after them too. */
    void close(String braces) {
        String rest = text.substring(position).stripLeading();
        if (!rest.startsWith(braces) && !rest.startsWith("-" + braces)) {
            throw fault(braces + " is expected");
        }
        position =
                text.length() - (rest.startsWith("-") ? rest.substring(3).stripLeading() : rest.substring(2)).length();
        count = 0;
    }

    void skipPast(String end) {
        int found = text.indexOf(end, position);
        if (found < 0) {
            throw fault(end + " is missing");
        }
        position = found + end.length();
    }

    void descend() {
        if (++depth > MAX_DEPTH) {
            throw fault("it is nested too deeply");
        }
    }

    void ascend() {
        depth--;
    }

    /** It quotes none of the text, which may be a password that only looks like a template. */
    RefusedException fault(String cause) {
        return new RefusedException("the template has a fault at character " + (position + 1) + ": " + cause
                + ". To keep braces as they are, put them between {% raw %} and {% endraw %}.");
    }
}
