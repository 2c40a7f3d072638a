package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** Who made a revision, when, and from what. */
public record Provenance(String runId, Instant publishTime, Instant dataTime, Origin origin) {
    private static final DateTimeFormatter ID_TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    public static String newRunId(Instant now) {
        return ID_TIME.format(now) + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** The provenance of a revision published now. Without a data time, the asset's current one is kept. */
    public static Provenance next(Asset asset, Optional<Instant> dataTime, Origin origin) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        return new Provenance(newRunId(now), now, dataTime.or(asset::dataTime).orElse(now), origin);
    }

    public Json toJson() {
        return Json.object()
                .with("runId", runId)
                .with("publishTime", publishTime)
                .with("dataTime", dataTime)
                .with("producerType", origin.producerType())
                .with("application", origin.application())
                .with("arguments", origin.arguments())
                .with("upstream", origin.upstream());
    }

    static Provenance fromJson(Json json) {
        return new Provenance(
                json.get("runId").text(""),
                Instant.parse(json.get("publishTime").text()),
                Instant.parse(json.get("dataTime").text()),
                new Origin(
                        json.get("producerType").text(),
                        json.get("application").text(""),
                        json.get("arguments"),
                        paths(json.get("upstream"))));
    }

    static List<AssetPath> paths(Json list) {
        return list.items().stream().map(path -> AssetPath.parse(path.text())).toList();
    }
}
