package dev.saltworks.spec;

import java.util.List;

/** A source's streams, with what they share. A job file is a source of one stream. */
public record SourceSpec(RateLimit rateLimit, EngineChoice engine, List<StreamSpec> streams) {
    /** Where the requests are made. */
    public enum EngineChoice {
        /** {@code SPARK} on a session that someone else has set up, else {@code LOCAL}. */
        AUTO,
        LOCAL,
        SPARK
    }
}
