package dev.saltworks.connector;

/** Keeps a run's credentials fresh, for all of its streams. It lives on the driver, and is safe for several threads. */
@FunctionalInterface
public interface CredentialsProvider {
    /** Credentials that should last a round. */
    Credentials credentials();

    /** Says that the source refused these. The next ones are new, unless they have been replaced already. */
    default void refused(Credentials credentials) {}
}
