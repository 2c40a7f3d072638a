package dev.saltworks.connector;

/** One try of a request failed, and another may succeed. */
public final class RetryableException extends RequestFailedException {
    private static final long serialVersionUID = 1L;

    /** Milliseconds that the source asked to be left alone; 0 if it did not say. */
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
