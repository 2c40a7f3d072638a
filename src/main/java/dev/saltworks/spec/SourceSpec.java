package dev.saltworks.spec;

import java.util.Map;

/** A source's streams, with what they share. A job file is a source of one stream.
 *
 * @param streams by name, parents first
 */
public record SourceSpec(RateLimit rateLimit, EngineChoice engine, Map<String, StreamSpec> streams) {
    /** Where the requests are made. */
    public enum EngineChoice {
        /** {@code SPARK} on a session that someone else has set up, else {@code LOCAL}. */
        AUTO,
        LOCAL,
        SPARK
    }
}
