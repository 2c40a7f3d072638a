package dev.saltworks.connector;

/** Keeps a run's credentials fresh. It lives on the driver, which alone renews them, between rounds. */
public interface CredentialsProvider {
    /** Credentials that should last a round. */
    Credentials credentials();

    /** Whether new credentials can be had at all. */
    boolean renews();

    /** Says that the source refused the last grant, so that the next one is new. */
    void renew();

    /** One that always gives the same. */
    static CredentialsProvider of(Credentials credentials) {
        return new CredentialsProvider() {
            @Override
            public Credentials credentials() {
                return credentials;
            }

            @Override
            public boolean renews() {
                return false;
            }

            @Override
            public void renew() {
                throw new IllegalStateException("it does not renew");
            }
        };
    }
}
