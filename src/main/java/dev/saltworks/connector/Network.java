package dev.saltworks.connector;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * TLS and proxy settings. Text that is not given is empty.
 *
 * @param tlsVersion the lowest that is accepted
 */
public record Network(
        @Nullable KeyFile trust,
        @Nullable KeyFile identity,
        String keyPassword,
        String tlsVersion,
        String proxyHost,
        int proxyPort)
        implements Serializable {
    /** A key store, or for trust also a PEM file of certificates. */
    public record KeyFile(String path, String type, String password) implements Serializable {
        @Override
        public String toString() {
            return path;
        }
    }

    @Override
    public String toString() {
        return "network";
    }
}
