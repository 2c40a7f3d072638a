package dev.saltworks.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Pattern;

/** Finds the secrets that an input writes out, by the names that they stand under. */
final class WrittenSecrets {
    private static final Pattern NAME = Pattern.compile("(?i)auth|bearer|sig|pwd|pass|.*(passw(or)?d|passphrase|secret"
            + "|token|serviceAccount|credentials?|authorization|cookie|signature|(api|access|private|auth|app|subscription|hash)[-_.]?key)"
            + "([-_.].*)?");
    private static final Pattern NOT_SECRET =
            Pattern.compile("(?i).*((page|next|continuation)[-_.]?token|[-_.]ur[il])");
    /** What holds a request's parameters or headers. Only there is {@code key} a secret's name. */
    private static final Pattern REQUEST_PART = Pattern.compile("(?i)(.*[._-])?(parameters|params|headers)");

    private static final Pattern IN_URI = Pattern.compile("[?&]([^=&]+)=([^&#]+)");
    private static final Pattern USER_INFO = Pattern.compile("://(?:[^/:@]*:(?=[^/@]))?([^/@?#]+?):?@");

    /** As SQL Server's driver takes a password, and as Oracle's does. */
    private static final Pattern IN_JDBC =
            Pattern.compile("(?i)(?:;(?:password|pwd)=|:oracle:\\w+:[^/@]+/)(\\{[^}]*}|[^;@]+)");

    private Secrets secrets;

    private WrittenSecrets(Secrets known) {
        this.secrets = known;
    }

    static Secrets in(String name, Json value, Secrets known) {
        WrittenSecrets found = new WrittenSecrets(known);
        found.search(name, value, false);
        return found.secrets;
    }

    private void search(String name, Json value, boolean inRequest) {
        boolean membersInRequest = inRequest || REQUEST_PART.matcher(name).matches();
        if (value.isObject()) {
            // A job's parameter is {"name": "api_key", "value": ...}, and a source's key is "key": {"value": ...}.
            value.members()
                    .forEach((member, inner) -> search(
                            member.equals("value") ? value.get("name").text(name.equals("key") ? name : "") : member,
                            inner,
                            membersInRequest || member.equals("value")));
        } else if (value.isArray()) {
            value.items().forEach(item -> search(name, item, membersInRequest));
        } else if (!value.isNull()) {
            if (isSecretName(name, inRequest) && !value.text().matches("(?i)true|false|low|high")) {
                add(value.text().strip());
                add(value.text().replaceFirst("^(?i)(Bearer|Basic|Token|OAuth) +", ""));
            }
            if (value.text().startsWith("jdbc:")) {
                IN_JDBC.matcher(value.text()).results().forEach(password -> add(password.group(1)));
            }
            if (value.text().contains("://")) {
                IN_URI.matcher(value.text())
                        .results()
                        .filter(pair -> isSecretName(pair.group(1), true))
                        .forEach(pair -> addFromUri(pair.group(2)));
                USER_INFO.matcher(value.text()).results().forEach(info -> addFromUri(info.group(1)));
            }
        }
    }

    private static boolean isSecretName(String name, boolean inRequest) {
        return (inRequest && name.equalsIgnoreCase("key"))
                || (NAME.matcher(name).matches() && !NOT_SECRET.matcher(name).matches());
    }

    private void addFromUri(String encoded) {
        add(encoded);
        if (!encoded.matches(".*%(?!\\p{XDigit}{2}).*")) {
            add(URLDecoder.decode(encoded, UTF_8));
        }
    }

    private void add(String secret) {
        if (!secret.contains("{{") && !secret.contains("${")) {
            secrets = secrets.and(secret);
        }
    }
}
