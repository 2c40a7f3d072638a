package dev.saltworks.apps.skewjoin;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.AssetPath;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.lake.Lake;
import dev.saltworks.lake.Revision;
import dev.saltworks.skew.JoinType;
import dev.saltworks.skew.SkewJoin;
import dev.saltworks.table.spark.SparkTypes;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Joins two assets, and publishes the result. */
public final class SkewJoinApp implements DataApplication {
    private static final int KEYS_SHOWN = 20;
    private static final int MAX_PARTITIONS = 10_000;

    @Override
    public Json run(AppContext context, Json json) {
        ConfigValue input = ConfigValue.of(json)
                .allowing("left", "right", "on", "how", "hotKeys", "broadcast", "partitions", "output");
        AssetPath leftPath = input.get("left").asset();
        AssetPath rightPath = input.get("right").asset();
        List<String> on =
                input.get("on").require("List the columns to join on.").names();
        JoinType how = input.get("how").parsed(JoinType::of, JoinType.INNER);
        String broadcast = input.get("broadcast").word("none", "none", "left", "right");
        int partitions = (int) input.get("partitions").whole(0, 1, MAX_PARTITIONS);
        ConfigValue output = input.get("output").allowing("asset", "dataTime");
        String target = output.get("asset").target().toString();
        Optional<Instant> dataTime = output.get("dataTime").time();
        input.check();

        Dataset<Row> left = context.load(leftPath.toString());
        Dataset<Row> right = context.load(rightPath.toString());
        Map<String, String> renamed = how.filters() ? Map.of() : renameClashes(left, right, on);
        String[] rightNames = Stream.of(right.columns())
                .map(name -> renamed.getOrDefault(name, name))
                .toArray(String[]::new);
        SkewJoin join = SkewJoin.of(left, right.toDF(rightNames), on).how(how);
        if (partitions > 0) {
            join.partitions(partitions);
        }
        if (input.get("hotKeys").isSet()) {
            join.hotKeys(input.get("hotKeys").oneOrMany().stream()
                    .map(ConfigValue::value)
                    .map(key -> (key.isArray() ? key.items() : List.of(key))
                            .stream().map(Json::value).toList())
                    .toList());
        }
        if (!broadcast.equals("none")) {
            join.broadcast(SkewJoin.Side.valueOf(broadcast.toUpperCase(Locale.ROOT)));
        }
        context.progress().status("Counting the keys");
        SkewJoin.Joined joined = join.join();
        AssetPath published = dataTime.map(time -> context.publish(target, joined.rows(), time))
                .orElseGet(() -> context.publish(target, joined.rows()));
        Revision revision = Lake.of(context).asset(published).require(published.revision());
        List<Json> hotKeys = joined.hotKeys().stream()
                .limit(KEYS_SHOWN)
                .map(hot -> Json.object()
                        .with("key", SparkTypes.plain(hot.key()).values())
                        .with("rows", hot.rows())
                        .with("fragments", hot.fragments()))
                .toList();
        Json spread = Json.object()
                .with("before", joined.before().toJson())
                .with("after", joined.after().toJson());
        return Json.object()
                .with("rowCount", revision.rowCount())
                .with("hotKeys", hotKeys)
                .with("partitions", spread)
                .with("renamed", renamed);
    }

    /** A table cannot have two columns of one name, so the right side's get a suffix. */
    private static Map<String, String> renameClashes(Dataset<Row> left, Dataset<Row> right, List<String> on) {
        Set<String> leftColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        leftColumns.addAll(List.of(left.columns()));
        on.forEach(leftColumns::remove);
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Stream.of(left, right).forEach(side -> taken.addAll(List.of(side.columns())));
        Map<String, String> renamed = new LinkedHashMap<>();
        for (String name : right.columns()) {
            if (leftColumns.contains(name)) {
                String free = name + "_right";
                while (!taken.add(free)) {
                    free += "_right";
                }
                renamed.put(name, free);
            }
        }
        return renamed;
    }
}
