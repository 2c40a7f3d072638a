package dev.saltworks.testing;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Has Delta skip files by their statistics, as in production. The other tests go without, for speed. */
public final class DataSkipping implements BeforeEachCallback, AfterEachCallback {
    private static void set(boolean on) {
        String key = "spark.databricks.delta.stats.skipping";
        Spark.session().sparkContext().conf().set(key, String.valueOf(on));
        Spark.session().conf().set(key, on);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        set(true);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        set(false);
    }
}
