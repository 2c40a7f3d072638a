package dev.saltworks.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.Job;
import dev.saltworks.config.dil.JobReader;
import dev.saltworks.connector.BodyReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.format.Overflow;
import dev.saltworks.input.SecretResolver;
import dev.saltworks.plan.Plan;
import dev.saltworks.plan.Planner;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.store.StoragePath;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;

/** Jobs for tests that need no lake. */
public final class Jobs {
    public static final String SECRET = "s3cr\"et&+/value";

    public static final SecretResolver SURROUNDINGS = new SecretResolver() {
        @Override
        public Optional<String> environment(String name) {
            return Optional.of(SECRET).filter(secret -> name.equals("SECRET"));
        }

        @Override
        public Optional<byte[]> file(String uri) {
            return StoragePath.of(uri, Configuration::new).read();
        }

        @Override
        public Optional<String> sparkSetting(String key) {
            return Optional.of("from-the-conf").filter(value -> key.equals("spark.token"));
        }
    };

    private Jobs() {}

    public static StreamSpec of(String properties) {
        return of(Workspace.json(properties));
    }

    public static StreamSpec of(Json properties) {
        return read(properties).stream();
    }

    public static Job read(Json properties) {
        Json address = Json.object().with("ms.source.uri", "https://api.example.com/items");
        return JobReader.read(Workspace.merged(address, properties).members(), "job.json", SURROUNDINGS);
    }

    public static List<String> faults(String properties) {
        return assertThrows(RefusedException.class, () -> of(properties)).faults();
    }

    public static Plan plan(StreamSpec job, JobState state, String now) {
        return Planner.plan(
                job.planSpec(),
                Planner.combinations(job.planSpec().watermarks().units()),
                state,
                Instant.parse(now),
                Map.of());
    }

    /** The stream's connector, which knows of these stored columns. */
    public static Connector connector(StreamSpec spec, Set<String> stored) {
        BodyReader reader = new BodyReader(
                spec.decoding(),
                new ExpectedColumns(Set.copyOf(spec.decoding().csv().keys()), stored),
                null,
                Overflow.TEMP_FILE);
        return ConnectorFactory.of(spec)
                .create(new ConnectorFactory.Context(
                        spec, true, reader, path -> StoragePath.of(path, Configuration::new), Configuration::new));
    }
}
