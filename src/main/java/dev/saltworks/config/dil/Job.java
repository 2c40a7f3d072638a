package dev.saltworks.config.dil;

import dev.saltworks.spec.EgressSpec;
import dev.saltworks.spec.SourceSpec;
import dev.saltworks.spec.StreamSpec;
import java.util.Optional;

/**
 * A job file, checked.
 *
 * @param egress what it sends, if it has a payload. Its stream is then the log of the responses
 */
public record Job(SourceSpec source, Optional<EgressSpec> egress) {
    public StreamSpec stream() {
        return source.streams().values().iterator().next();
    }
}
