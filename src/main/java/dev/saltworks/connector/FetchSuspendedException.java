package dev.saltworks.connector;

/** Reading stops for now, through no fault of the work unit. */
public final class FetchSuspendedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        /** The run has been told to end. */
        STOPPED,
        /** The source wants new credentials. */
        UNAUTHORIZED,
        /** The source still answers "too many requests", and only the driver can slow the run further. */
        THROTTLED,
        /** The source asks for a longer wait than the job allows. */
        LONG_WAIT
    }

    private final Reason reason;

    public FetchSuspendedException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
