package dev.saltworks.connector;

import dev.saltworks.api.Secrets;
import dev.saltworks.spec.StreamSpec;
import java.io.Serializable;
import java.util.Map;

/**
 * The credentials that a connection sends.
 *
 * @param token an OAuth2 access token; empty if there is none
 * @param variables from the authentication secondary input
 * @param secrets what to redact: the job's secrets and these credentials
 */
public record Credentials(String token, Map<String, String> variables, Secrets secrets) implements Serializable {
    /** For a source whose credentials are all in the job. */
    public static Credentials of(StreamSpec spec) {
        return new Credentials("", Map.of(), spec.secrets());
    }

    @Override
    public String toString() {
        return "credentials";
    }

    /** Whether the driver can get new ones. */
    public boolean areRenewable() {
        return !token.isEmpty() || !variables.isEmpty();
    }
}
