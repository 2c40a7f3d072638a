package dev.saltworks.apps.compact;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.AssetPath;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.lake.Asset;
import dev.saltworks.lake.AssetWriter;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Revision;
import dev.saltworks.lake.engine.Tables;
import dev.saltworks.lake.spark.Assets;
import dev.saltworks.lake.spark.Compaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Keeps the latest row of each key, merges small files, and expires old revisions. */
public final class CompactApp implements DataApplication {
    @Override
    public Json run(AppContext context, Json json) {
        ConfigValue input =
                ConfigValue.of(json).allowing("asset", "primaryKeys", "deltaFields", "keepRevisions", "keepDays");
        AssetPath path = input.get("asset").target();
        List<String> keys = input.get("primaryKeys").names();
        List<String> order = input.get("deltaFields").names();
        if (keys.isEmpty() && !order.isEmpty()) {
            input.get("deltaFields").fault("decides between rows of one key, and there is none. Add primaryKeys.");
        }
        long keepRevisions = input.get("keepRevisions").whole(1, 1, Integer.MAX_VALUE);
        long keepDays = input.get("keepDays").whole(0, 0, 36_500);
        input.check();

        Asset asset = Lake.of(context).asset(path);
        Tables.catchUp(context, asset);
        asset.require(null);
        try (AssetWriter writer = Assets.writer(context, asset)) {
            Compaction compaction = new Compaction(context, writer);
            Compaction.Deduplicated done = keys.isEmpty()
                    ? new Compaction.Deduplicated(0, 0, List.of())
                    : compaction.deduplicate(keys, order, json);
            List<Integer> files = compaction.mergeFiles();
            boolean expires =
                    input.get("keepRevisions").isSet() || input.get("keepDays").isSet();
            List<Integer> expired =
                    expires ? compaction.expireBelow(firstKept(asset, keepRevisions, keepDays)) : List.of();
            Revision active = asset.require(null);
            List<String> warnings = new ArrayList<>(done.warnings());
            if (done.keyless() > 0) {
                warnings.add("primaryKeys: " + done.keyless() + " rows have no value in " + String.join(", ", keys)
                        + ", and are all kept.");
            }
            return Json.object()
                    .with("assets", List.of(active.path()))
                    .with("rows", Json.object().with("removed", done.removed()).with("total", active.rowCount()))
                    .with("files", Json.object().with("before", files.get(0)).with("after", files.get(1)))
                    .with("expired", expired)
                    .with("warnings", warnings);
        }
    }

    /** A revision stays if it is among the last few, or was still the active one within the last days. */
    private static int firstKept(Asset asset, long revisions, long days) {
        Asset.Status status = asset.status().orElseThrow();
        Instant cutoff = Instant.now().minus(Duration.ofDays(days));
        int first = (int) Math.max(0, status.active() - revisions + 1);
        while (days > 0
                && first > status.firstKept()
                && asset.require(first).provenance().publishTime().isAfter(cutoff)) {
            first--;
        }
        return first;
    }
}
