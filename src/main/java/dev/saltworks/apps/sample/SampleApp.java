package dev.saltworks.apps.sample;

import dev.saltworks.api.AppContext;
import dev.saltworks.api.DataApplication;
import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.lake.DatasetPath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Publishes made-up stock data with known skews. The same input gives the same rows, on any cluster. */
public final class SampleApp implements DataApplication {
    @Override
    public Json run(AppContext context, Json json) {
        ConfigValue input = ConfigValue.of(json).allowing("name", "seed", "days", "hotRows", "rightHotRows");
        String name = input.get("name")
                .parsed(given -> new DatasetPath(given, "1.0", 1).asset("/").dataset(), "stocks");
        long seed = input.get("seed").whole(1, 0, Integer.MAX_VALUE);
        int days = (int) input.get("days").whole(250, 1, 36_500);
        long hotRows = input.get("hotRows").whole(300_000, 0, 10_000_000_000L);
        long rightHotRows = input.get("rightHotRows").whole(hotRows / 10, 0, 10_000_000_000L);
        input.check();

        Stocks stocks = new Stocks(context.spark(), seed, days);
        Map<String, Dataset<Row>> tables = new LinkedHashMap<>();
        tables.put("symbols", stocks.symbols());
        tables.put("prices", stocks.prices());
        tables.put("features", stocks.features(hotRows));
        tables.put("daily", stocks.daily(0));
        tables.put("daily_skewed", stocks.daily(rightHotRows));
        tables.forEach((table, rows) -> context.publish(name + "_" + table + ":1.0:1:/", rows));
        return Json.object()
                .with(
                        "hotKeys",
                        Json.object()
                                .with("features", List.of(Stocks.HOT, Stocks.FIRST_DAY))
                                .with("daily_skewed", List.of(Stocks.RIGHT_HOT, Stocks.FIRST_DAY)));
    }
}
