package dev.saltworks.table.kernel;

import dev.saltworks.api.FailedException;

/** The local engine leaves this to Spark, and has changed nothing. The message completes "because". */
final class NeedsSparkException extends FailedException {
    private static final long serialVersionUID = 1L;

    NeedsSparkException(String reason) {
        super(reason);
    }
}
