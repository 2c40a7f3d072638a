package dev.saltworks.connector;

/** Keeps a run's credentials fresh, for all of its streams. It lives on the driver, and is safe for several threads. */
@FunctionalInterface
public interface CredentialsProvider {
    /** Credentials that should stay valid for one round of fetching. */
    Credentials credentials();

    /** Reports that the source rejected these credentials. They are renewed, unless that has happened already. */
    default void refused(Credentials credentials) {}
}
