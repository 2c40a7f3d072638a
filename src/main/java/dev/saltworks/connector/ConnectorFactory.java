package dev.saltworks.connector;

import dev.saltworks.spec.ConnectorOptions;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.store.StoragePath;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/** A connector's options, and its factory. To add a connector, implement this and build it in a job file reader. */
public interface ConnectorFactory extends ConnectorOptions {
    /**
     * What a connector is made with, on the driver.
     *
     * @param firstRun whether parameters take their value for first runs
     * @param files finds a file that the stream names
     */
    record Context(
            StreamSpec spec,
            boolean firstRun,
            BodyReader bodyReader,
            Function<String, StoragePath> files,
            Supplier<Configuration> hadoop) {}

    static ConnectorFactory of(StreamSpec spec) {
        return (ConnectorFactory) spec.connector();
    }

    Connector create(Context context);

    /** The paging style, and the initial values of the paging parameters. */
    Paging paging();
}
