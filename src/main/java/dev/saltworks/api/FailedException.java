package dev.saltworks.api;

import java.io.IOException;
import java.util.Optional;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Work failed for a reason that the user can mend. The message gives cause and remedy; a bug is any other type. */
public class FailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FailedException(String message) {
        super(message);
    }

    public FailedException(String message, Throwable cause) {
        super(message, cause);
    }

    /** One message for a person about anything that was thrown, with no stack trace. */
    public static String explain(Throwable thrown) {
        Throwable root = thrown;
        while (!(root instanceof FailedException) && root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof FailedException) {
            return String.valueOf(root.getMessage());
        }
        if (root instanceof AnalysisException
                || (root instanceof SparkThrowable spark && spark.getErrorClass() != null)) {
            // Spark's own words name the cause. Its plan follows the semicolon.
            return String.valueOf(root.getMessage())
                    .strip()
                    .replaceFirst("(?s);\n.*", "")
                    .lines()
                    .findFirst()
                    .orElse("");
        }
        if (isRaisedBySql(root)) {
            return "The SQL raised an error: " + root.getMessage();
        }
        String cause = root.toString().lines().findFirst().orElse("");
        if (root instanceof OutOfMemoryError) {
            return "The JVM ran out of memory (" + cause
                    + "). Give it more, as with SALTWORKS_JAVA_OPTS=-Xmx4g, or on a cluster spark.executor.memory and spark.driver.memory.";
        }
        return root instanceof IOException
                ? "A file could not be read or written (" + cause
                        + "). Check the path, the permissions and the free space."
                : "An unexpected error: " + cause + ". The log has its trace.";
    }

    /** Spark 3 throws a bare exception for {@code assert_true} and {@code raise_error}. */
    private static boolean isRaisedBySql(Throwable root) {
        StackTraceElement[] trace = root.getStackTrace();
        return root.getClass() == RuntimeException.class
                && trace.length > 0
                && trace[0].getClassName().startsWith("org.apache.spark.sql.catalyst.expressions.");
    }

    /** The failure that Spark or a thread pool wrapped, if there is one. */
    public static Optional<FailedException> within(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof FailedException failure) {
                return Optional.of(failure);
            }
        }
        return Optional.empty();
    }
}
