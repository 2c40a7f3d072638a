package dev.saltworks.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.job.Job;
import dev.saltworks.job.SecretResolver;
import dev.saltworks.plan.JobState;
import dev.saltworks.plan.Plan;
import dev.saltworks.plan.Planner;
import dev.saltworks.plan.Unit;
import dev.saltworks.store.StoragePath;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    public static Job of(String properties) {
        return of(Workspace.json(properties));
    }

    public static Job of(Json properties) {
        Json address = Json.object().with("ms.source.uri", "https://api.example.com/items");
        return Job.of(Workspace.merged(address, properties).members(), "job.json", SURROUNDINGS);
    }

    public static List<String> faults(String properties) {
        return assertThrows(RefusedException.class, () -> of(properties)).faults();
    }

    public static Plan plan(Job job, JobState state, String now) {
        return Planner.plan(
                job.schedule(), Unit.product(job.schedule().watermarks().units()), state, Instant.parse(now), Map.of());
    }
}
