package dev.saltworks.job;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's files lie.
 *
 * @param root the path up to the folder of its first variable or wildcard
 * @param rest what follows that; may be empty
 * @param hadoop the job's own settings for the file system
 */
public record FileSpec(
        String root,
        Template rest,
        @Nullable Pattern pattern,
        Map<String, String> hadoop,
        @Nullable SftpSpec sftp) implements Endpoint {
    /** The unit's variable that names a file. */
    public static final String PATH = "file.path";

    /** The variable for the last part of that. */
    public static final String NAME = "file.name";

    private static final Pattern S3_ADDRESS =
            Pattern.compile("(?s)https://([^/]+)\\.s3[.\\w-]*\\.amazonaws\\.com(/.*)?");
    private static final Pattern OPEN = Pattern.compile("\\{\\{|[*?]");

    static FileSpec read(Settings settings, JobKind kind, References references, SecretResolver surroundings) {
        Setting uri = settings.get(Key.SOURCE_URI);
        Setting s3 = settings.get(Key.S3)
                .only(
                        "region",
                        "bucket_name",
                        "read_timeout_seconds",
                        "write_timeout_seconds",
                        "connection_timeout_seconds",
                        "connection_max_idle_millis");
        String path = uri.required("Give a file or a folder, such as /data/drop or s3a://bucket/drop.");
        SftpSpec sftp = kind == JobKind.SFTP ? SftpSpec.read(settings, surroundings) : null;
        Matcher bucket = S3_ADDRESS.matcher(path);
        if (sftp != null) {
            path = SftpSpec.pathOf(path);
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
        Matcher open = OPEN.matcher(path);
        int edge = open.find() ? path.lastIndexOf('/', open.start()) + 1 : path.length();
        return new FileSpec(
                edge == 0 ? "." : path.substring(0, edge),
                new Template(path.substring(edge).replaceAll("/+", "/").replaceFirst("/$", "")),
                settings.get(Key.FILES_PATTERN).isSet()
                        ? settings.get(Key.FILES_PATTERN).regex()
                        : null,
                path.startsWith("s3a:") ? s3(settings, s3) : Map.of(),
                sftp);
    }

    private static Map<String, String> s3(Settings settings, Setting s3) {
        Map<String, String> hadoop = new HashMap<>();
        if (settings.get(Key.USERNAME).isSet()) {
            hadoop.put("fs.s3a.access.key", settings.get(Key.USERNAME).text(""));
            hadoop.put("fs.s3a.secret.key", settings.get(Key.PASSWORD).required("Give the secret access key."));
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
                                String.valueOf(Limits.seconds(s3.get(member), 0).toMillis()));
                    }
                });
        return hadoop;
    }

    @Override
    public String toString() {
        return root;
    }
}
