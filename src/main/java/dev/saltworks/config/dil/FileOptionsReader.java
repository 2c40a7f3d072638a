package dev.saltworks.config.dil;

import dev.saltworks.connector.file.FileOptions;
import dev.saltworks.connector.file.SftpOptions;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.SecretResolver;
import dev.saltworks.spec.Template;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads where a job's files are: on a file system, in S3 or on an SFTP server. */
final class FileOptionsReader {
    private static final Pattern S3_ADDRESS =
            Pattern.compile("(?s)https://([^/]+)\\.s3[.\\w-]*\\.amazonaws\\.com(/.*)?");
    private static final Pattern VARIABLE_OR_WILDCARD = Pattern.compile("\\{\\{|[*?]");
    private static final Pattern SFTP_ADDRESS =
            Pattern.compile("(?is)sftp://(?:([^/:@]*)(?::([^/]*))?@)?([^/@]*?)(?::(\\d{1,5}))?(/.*)?");

    private FileOptionsReader() {}

    static FileOptions read(JobProperties settings, JobKind kind, References references, SecretResolver resolver) {
        ConfigValue uri = settings.get(Property.SOURCE_URI);
        ConfigValue s3 = settings.get(Property.S3)
                .only(
                        "region",
                        "bucket_name",
                        "read_timeout_seconds",
                        "write_timeout_seconds",
                        "connection_timeout_seconds",
                        "connection_max_idle_millis");
        String path = uri.required("Give a file or a folder, such as /data/drop or s3a://bucket/drop.");
        SftpOptions sftp = kind == JobKind.SFTP ? sftp(settings, resolver) : null;
        Matcher bucket = S3_ADDRESS.matcher(path);
        if (sftp != null) {
            path = sftpPath(path);
        } else if (bucket.matches()) {
            path = "s3a://" + s3.get("bucket_name").text(bucket.group(1))
                    + Objects.requireNonNullElse(bucket.group(2), "/");
        } else if (path.matches("(?is)https?:.*")) {
            uri.fault(
                    "is not a file system's address. Write s3a://BUCKET/PATH, and name another endpoint in the Spark setting spark.hadoop.fs.s3a.endpoint.");
        }
        if (path.contains("?RE=")) {
            uri.fault(
                    "listing names with ?RE= is not built, as every file is read. Move the expression to ms.source.files.pattern.");
        } else if (path.matches("(?s)(\\w+://[^/]*)?\\{\\{.*")) {
            uri.fault(
                    "a variable may not choose the host or the first folder. Start the path with fixed text, such as /data/ or ./.");
        } else if (references.secrets().showIn(path)) {
            uri.fault(
                    "the path holds a secret, as all is that comes from ${env:}, ${file:} or ${conf:}, and files' paths are stored in the table. Pass it with --set.");
        }
        Matcher wildcard = VARIABLE_OR_WILDCARD.matcher(path);
        int rootEnd = wildcard.find() ? path.lastIndexOf('/', wildcard.start()) + 1 : path.length();
        return new FileOptions(
                rootEnd == 0 ? "." : path.substring(0, rootEnd),
                new Template(path.substring(rootEnd).replaceAll("/+", "/").replaceFirst("/$", "")),
                settings.get(Property.FILES_PATTERN).isSet()
                        ? settings.get(Property.FILES_PATTERN).regex()
                        : null,
                path.startsWith("s3a:") ? s3(settings, s3) : Map.of(),
                sftp);
    }

    private static Map<String, String> s3(JobProperties settings, ConfigValue s3) {
        Map<String, String> hadoop = new HashMap<>();
        if (settings.get(Property.USERNAME).isSet()) {
            hadoop.put("fs.s3a.access.key", settings.get(Property.USERNAME).text(""));
            hadoop.put("fs.s3a.secret.key", settings.get(Property.PASSWORD).required("Give the secret access key."));
            hadoop.put("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
        }
        if (s3.get("region").isSet()) {
            hadoop.put("fs.s3a.endpoint.region", s3.get("region").text(""));
        }
        Map.of(
                        "read_timeout_seconds",
                        "fs.s3a.connection.timeout",
                        "connection_timeout_seconds",
                        "fs.s3a.connection.establish.timeout")
                .forEach((member, setting) -> {
                    if (s3.get(member).isSet()) {
                        hadoop.put(
                                setting,
                                String.valueOf(
                                        LimitsReader.seconds(s3.get(member), 0).toMillis()));
                    }
                });
        return hadoop;
    }

    /** Without a path, or after {@code /~/}, it starts in the user's folder. */
    private static String sftpPath(String uri) {
        Matcher address = SFTP_ADDRESS.matcher(uri);
        return address.matches()
                ? Objects.requireNonNullElse(address.group(5), ".").replaceFirst("^/~(/|$)", ".$1")
                : uri;
    }

    private static SftpOptions sftp(JobProperties settings, SecretResolver resolver) {
        Matcher address = SFTP_ADDRESS.matcher(settings.get(Property.SOURCE_URI).text(""));
        IntFunction<String> part =
                group -> address.matches() ? Objects.requireNonNullElse(address.group(group), "") : "";
        String host = part.apply(3).isEmpty()
                ? settings.get(Property.HOST).required("Name the server, here or as in sftp://host/path.")
                : part.apply(3);
        if (host.contains("{{")) {
            settings.get(Property.SOURCE_URI).fault("a variable may not choose the host. Write a job for each server.");
        }
        int port = part.apply(4).isEmpty()
                ? (int) settings.get(Property.PORT).whole(22, 1, 65_535)
                : Integer.parseInt(part.apply(4));
        String user =
                part.apply(1).isEmpty() ? settings.get(Property.USERNAME).required("Name the user.") : part.apply(1);
        String password = settings.get(Property.PASSWORD).value().text(part.apply(2));
        ConfigValue key = settings.get(Property.PRIVATE_KEY);
        if (!key.isSet() && password.isEmpty()) {
            settings.get(Property.PASSWORD).required("Give it, or source.conn.private.key.");
        }
        ConfigValue hosts = settings.get(Property.KNOWN_HOSTS);
        String scan = "The server's key is always checked. Save it with \"ssh-keyscan -p " + port + " " + host
                + " > known_hosts\", compare it with the server's own, and name that file.";
        hosts.required(scan);
        ConfigValue millis = settings.get(Property.SFTP_TIMEOUT);
        return new SftpOptions(
                host,
                port,
                user,
                password,
                key.text("").startsWith("-----BEGIN") ? key.text("") + "\n" : key.textFile(resolver),
                hosts.textFile(resolver),
                millis.isSet()
                        ? Duration.ofMillis(millis.whole(0, 0, Integer.MAX_VALUE))
                        : LimitsReader.seconds(settings.get(Property.TIMEOUT), 60),
                HttpOptionsReader.network(settings));
    }
}
