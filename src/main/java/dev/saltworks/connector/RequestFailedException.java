package dev.saltworks.connector;

import dev.saltworks.api.FailedException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;

/** A request that failed. The pages before it are sound, so a later run may go on from it. */
public class RequestFailedException extends FailedException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        /** No connection could be made. */
        UNREACHABLE,
        /** The source is down or denies access, whatever is asked. */
        UNAVAILABLE,
        /** The source turns this very request down, as it does an expired cursor. */
        REJECTED,
        /** The source may have moved on, as a scroll does with each request. Only reading the query from its start is safe. */
        PLACE_LOST
    }

    private final Kind kind;

    public RequestFailedException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    /** Whether no connection was made, so that the request cannot have arrived. */
    public static boolean isUnreachable(IOException e) {
        return e instanceof ConnectException || e instanceof UnknownHostException;
    }

    public Kind kind() {
        return kind;
    }
}
