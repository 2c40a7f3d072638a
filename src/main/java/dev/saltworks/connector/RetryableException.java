package dev.saltworks.connector;

/** One try of a request failed, and another may succeed. */
public final class RetryableException extends RequestFailedException {
    private static final long serialVersionUID = 1L;

    /** The wait in milliseconds that the source asked for, as in {@code Retry-After}; 0 if none. */
    final double askedWait;

    /** Whether the source said "too many requests". */
    final boolean tooMany;

    public RetryableException(Kind kind, String message) {
        this(kind, message, 0, false);
    }

    public RetryableException(Kind kind, String message, double askedWait, boolean tooMany) {
        super(kind, message);
        this.askedWait = askedWait;
        this.tooMany = tooMany;
    }
}
