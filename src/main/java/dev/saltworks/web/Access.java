package dev.saltworks.web;

import dev.saltworks.api.RefusedException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the console listens, and who may use it.
 *
 * @param token empty for no authentication, which is allowed only on loopback
 * @param names additional host names that requests may use
 */
public record Access(String host, int port, String token, List<String> names) {
    private static final int MIN_TOKEN_LENGTH = 16;

    public Access {
        if (port < 0 || port > 65_535) {
            throw new RefusedException("--port: " + port + " is no port. Give a number up to 65535, or 0 for any.");
        }
        if (token.isEmpty() ? !isLoopback(host) : token.length() < MIN_TOKEN_LENGTH) {
            throw new RefusedException((token.isEmpty()
                            ? "--host: others can reach " + host + ", so the console needs a token."
                            : "The token is too short.")
                    + " Set SALTWORKS_TOKEN to at least " + MIN_TOKEN_LENGTH + " random characters.");
        }
    }

    private static boolean isLoopback(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw new RefusedException("--host: " + host + " is not known. Give an address of this machine.");
        }
    }

    /** Prevents DNS rebinding: another site can point its host name at this machine, but not an IP address. */
    boolean allowsHost(String hostHeader) {
        String name = hostHeader.replaceFirst(":\\d+$", "");
        return name.matches("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\p{XDigit}:.]+]")
                || Stream.concat(Stream.of("localhost", host), names.stream()).anyMatch(name::equalsIgnoreCase);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
