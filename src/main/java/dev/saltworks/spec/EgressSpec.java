package dev.saltworks.spec;

import dev.saltworks.schema.FieldPath;
import dev.saltworks.template.Template;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an egress sends, and how.
 *
 * @param fields the columns that are sent; empty for all but the metadata columns
 * @param keys the columns that say which rows are versions of one another
 * @param batched false if each request is one row, whose fields are the body's
 * @param field the body's member for a batch's rows; empty if the body is their array
 */
public record EgressSpec(
        Template path,
        List<String> fields,
        Map<String, Pattern> filters,
        List<FieldPath> keys,
        WriteSpec.@Nullable TimeField timeField,
        boolean batched,
        int batchSize,
        String field,
        String idempotencyHeader,
        Validation validation)
        implements Serializable {
    /** The variable for a batch's idempotency key. */
    public static final String BATCH = "batch.key";

    /**
     * How many rows may fail.
     *
     * @param threshold in percent
     * @param errorColumn a response's record with a value there stands for a row that failed
     */
    public record Validation(
            double threshold, boolean ofSuccesses, @Nullable FieldPath errorColumn) implements Serializable {
        public boolean passes(long rows, long failed) {
            return failed == 0
                    || (ofSuccesses
                            ? failed < rows && 100.0 * (rows - failed) >= threshold * rows
                            : 100.0 * failed < threshold * rows);
        }
    }
}
