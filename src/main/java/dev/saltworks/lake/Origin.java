package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.List;

/**
 * What made a revision, and from what.
 *
 * @param arguments without secrets; for SQL, the steps
 * @param upstream with revisions
 */
public record Origin(String producerType, String application, Json arguments, List<AssetPath> upstream) {
    public static final String APPLICATION = "Application";
    public static final String SQL = "Spark-SQL";
    /** Data that was registered in place, or another tool's commit. */
    public static final String EXTERNAL = "External";

    /** For a rewrite of the same data, such as a compaction. It keeps the source's upstream, and so its staleness. */
    public static Origin reworking(
            String application, Json arguments, Revision source, List<AssetPath> sourcesUpstream) {
        AssetPath asset = source.path().withoutRevision();
        List<AssetPath> upstream = new ArrayList<>(sourcesUpstream);
        upstream.removeIf(other -> other.withoutRevision().equals(asset));
        upstream.add(0, source.path());
        return new Origin(APPLICATION, application, arguments, List.copyOf(upstream));
    }
}
