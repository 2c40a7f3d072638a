package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import java.util.List;
import java.util.stream.Stream;

/**
 * What made a revision, and from what.
 *
 * @param arguments without secrets; for SQL, the steps
 * @param upstream with revisions
 */
public record Origin(String producerType, String application, Json arguments, List<AssetPath> upstream) {
    public static final String APPLICATION = "Application";
    public static final String SQL = "Spark-SQL";
    /** Data that was registered where it lies, or another tool's commit. */
    public static final String EXTERNAL = "External";

    /** Of the same data in another form. It keeps that revision's upstream, so it is as stale as that is. */
    public static Origin reworking(
            String application, Json arguments, Revision source, List<AssetPath> sourcesUpstream) {
        AssetPath asset = source.path().withoutRevision();
        return new Origin(
                APPLICATION,
                application,
                arguments,
                Stream.concat(
                                Stream.of(source.path()),
                                sourcesUpstream.stream()
                                        .filter(other ->
                                                !other.withoutRevision().equals(asset)))
                        .toList());
    }
}
