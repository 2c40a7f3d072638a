package dev.saltworks.connector.http;

import dev.saltworks.api.Secrets;
import dev.saltworks.format.Body;
import dev.saltworks.schema.FieldPath;
import java.util.LinkedHashMap;
import java.util.Map;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * A response, read to its end.
 *
 * @param request the method and address, for messages
 * @param url where the response came from, after any redirect
 * @param text the start of the body, for rules
 * @param malformed why a 2xx body did not parse; null if it did
 * @param action what to do with it, by the job's rules or the defaults
 * @param byRule whether one of the job's rules decided that
 */
record Reply(
        String request,
        HttpUrl url,
        int status,
        Headers headers,
        Body body,
        String text,
        @Nullable String malformed,
        ResponseRule.Action action,
        boolean byRule,
        Secrets secrets) {

    private static final int EXCERPT = 300;

    Reply classified(ResponseClassifier.Classification classification) {
        return new Reply(
                request,
                url,
                status,
                headers,
                body,
                text,
                malformed,
                classification.action(),
                !classification.reason().isEmpty(),
                secrets);
    }

    Map<String, String> headersByName() {
        Map<String, String> byName = new LinkedHashMap<>();
        headers.toMultimap().forEach((name, values) -> byName.put(name, String.join(",", values)));
        return byName;
    }

    String summary() {
        return request + " gave HTTP " + status + ": " + excerpt();
    }

    boolean isSuccess() {
        return status / 100 == 2;
    }

    /** A value of the body or, where the body has no such path, of the headers. */
    @Nullable
    Object find(FieldPath path) {
        return path.isIn(body.envelope()) ? path.in(body.envelope()) : headers.get(path.text());
    }

    /** The start of the body on one line. It is redacted before it is cut, or half a secret could show. */
    String excerpt() {
        String line = secrets.redact(text).replaceAll("[\\s\\p{Cc}]+", " ").strip();
        return line.isEmpty() ? "nothing" : line.length() > EXCERPT ? line.substring(0, EXCERPT) + "..." : line;
    }
}
