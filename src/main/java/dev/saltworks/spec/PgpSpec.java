package dev.saltworks.spec;

import java.io.Serializable;

/**
 * What opens PGP messages.
 *
 * @param keyring the secret keys' file in Base64; empty for messages that are locked by the password alone
 */
public record PgpSpec(String keyring, String password) implements Serializable {

    @Override
    public String toString() {
        return "PGP";
    }
}
