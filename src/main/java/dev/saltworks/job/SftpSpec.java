package dev.saltworks.job;

import java.io.Serializable;
import java.time.Duration;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The way into an SFTP server. Text that is not given is empty.
 *
 * @param password the user's, or the passphrase of the private key
 * @param knownHosts the content of a file in OpenSSH's format
 */
public record SftpSpec(
        String host, int port, String user, String password, String privateKey, String knownHosts, Duration timeout)
        implements Serializable {
    private static final Pattern ADDRESS =
            Pattern.compile("(?is)sftp://(?:([^/:@]*)(?::([^/]*))?@)?([^/@]*?)(?::(\\d{1,5}))?(/.*)?");

    /** Without a path, or after {@code /~/}, it starts in the user's folder. */
    static String pathOf(String uri) {
        Matcher address = ADDRESS.matcher(uri);
        return address.matches()
                ? Objects.requireNonNullElse(address.group(5), ".").replaceFirst("^/~(/|$)", ".$1")
                : uri;
    }

    static SftpSpec read(Settings settings, SecretResolver surroundings) {
        Matcher address = ADDRESS.matcher(settings.get(Key.SOURCE_URI).text(""));
        IntFunction<String> part =
                group -> address.matches() ? Objects.requireNonNullElse(address.group(group), "") : "";
        String host = part.apply(3).isEmpty()
                ? settings.get(Key.HOST).required("Name the server, here or as in sftp://host/path.")
                : part.apply(3);
        if (host.contains("{{")) {
            settings.get(Key.SOURCE_URI).fault("a variable may not choose the host. Write a job for each server.");
        }
        int port = part.apply(4).isEmpty()
                ? (int) settings.get(Key.PORT).whole(22, 1, 65_535)
                : Integer.parseInt(part.apply(4));
        String user = part.apply(1).isEmpty() ? settings.get(Key.USERNAME).required("Name the user.") : part.apply(1);
        String password = settings.get(Key.PASSWORD).value().text(part.apply(2));
        Setting key = settings.get(Key.PRIVATE_KEY);
        if (!key.isSet() && password.isEmpty()) {
            settings.get(Key.PASSWORD).required("Give it, or source.conn.private.key.");
        }
        Setting hosts = settings.get(Key.KNOWN_HOSTS);
        String scan = "The server's key is always checked. Save it with \"ssh-keyscan -p " + port + " " + host
                + " > known_hosts\", compare it with the server's own, and name that file.";
        hosts.required(scan);
        Setting millis = settings.get(Key.SFTP_TIMEOUT);
        return new SftpSpec(
                host,
                port,
                user,
                password,
                key.text("").startsWith("-----BEGIN") ? key.text("") + "\n" : key.textFile(surroundings),
                hosts.textFile(surroundings),
                millis.isSet()
                        ? Duration.ofMillis(millis.whole(0, 0, Integer.MAX_VALUE))
                        : Limits.seconds(settings.get(Key.TIMEOUT), 60));
    }

    @Override
    public String toString() {
        return "sftp://" + host + ":" + port;
    }
}
