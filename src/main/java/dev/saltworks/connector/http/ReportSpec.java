package dev.saltworks.connector.http;

import dev.saltworks.connector.ResponseField;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests that come before a report's download.
 *
 * @param poll null if the report is ready once it has been ordered
 * @param kept the fields of the two replies that later templates read, such as {@code create.id}
 * @param needed those of them without which a later request cannot be made
 */
public record ReportSpec(Step create, @Nullable Poll poll, Set<List<String>> kept, Set<List<String>> needed)
        implements Serializable {
    /** The variables that hold the two replies. */
    public static final String CREATE = "create";

    public static final String POLL = "poll";

    public record Step(RequestSpec request, List<ResponseRule> rules) implements Serializable {}

    /** The report is ready once the field has one of the values in {@code done}. */
    public record Poll(Step step, ResponseField field, Set<String> done, Set<String> failed, Duration every)
            implements Serializable {}
}
