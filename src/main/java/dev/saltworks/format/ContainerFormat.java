package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;

/** What a body is wrapped in, as its first bytes show. */
public enum ContainerFormat {
    NONE,
    GZIP,
    ZIP,
    PGP;

    /** A session key's packet in the old or the new format, with its length and version; or a marker; or armor. */
    private static final Pattern ENCRYPTED = Pattern.compile(
            "(?s)([\\x84\\xC1].|[\\x85\\xC1]..)[\\x03\\x06]|[\\x8C\\xC3].[\\x04-\\x06]|[\\xA8\\xCA]\\x03PGP|\\s*-----BEGIN PGP MESSAGE-----");

    public static ContainerFormat of(byte[] head) {
        String magic = new String(head, ISO_8859_1);
        if (magic.startsWith("\037\213")) {
            return GZIP;
        }
        if (magic.startsWith("PK\003\004") || magic.startsWith("PK\005\006")) {
            return ZIP;
        }
        return ENCRYPTED.matcher(magic).lookingAt() ? PGP : NONE;
    }

    /** The file name without this format's extension. */
    public String unwrapped(String name) {
        return name.replaceFirst(this == PGP ? "(?i)\\.(pgp|gpg|asc)$" : "(?i)\\.gz(ip)?$", "");
    }
}
