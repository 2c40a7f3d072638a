package dev.saltworks.connector.http;

import dev.saltworks.schema.FieldPath;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says what a response means. It matches if all of its conditions hold.
 *
 * @param statuses empty for any
 * @param until the header that tells when to try again
 */
public record ResponseRule(
        Set<Integer> statuses,
        Map<String, Pattern> headers,
        Map<FieldPath, Pattern> body,
        @Nullable FieldPath missing,
        Action action,
        @Nullable String until)
        implements Serializable {
    public enum Action {
        /** Read its records, even if it looks like an error. */
        ACCEPT,
        /** It has no records, and the query ends. */
        EMPTY,
        RETRY,
        /** Leave the work unit unread, with a warning. */
        SKIP,
        FAIL,
        /** A status that is only a warning: read if it is 2xx, else empty. */
        WARN,
        /** The token has expired. */
        RENEW
    }
}
