package dev.saltworks.fetch;

import dev.saltworks.api.Json;
import java.util.List;
import java.util.Optional;

/**
 * What a fetch came to.
 *
 * @param units in the order of the plan's
 * @param stopped why it ended before every unit had, if it did
 */
public record FetchResult(
        List<UnitProgress> units,
        Optional<String> stopped,
        long requests,
        long retries,
        long fragments,
        Json skew,
        List<Json> timeline,
        List<String> warnings) {}
