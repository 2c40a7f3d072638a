package dev.saltworks.spec;

import java.io.Serializable;

/**
 * The keys and the password that decrypt PGP messages.
 *
 * @param keyring the secret keys' file in Base64; empty for messages that are encrypted with the password alone
 */
public record PgpSpec(String keyring, String password) implements Serializable {

    @Override
    public String toString() {
        return "PGP";
    }
}
