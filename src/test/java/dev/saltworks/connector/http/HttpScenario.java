package dev.saltworks.connector.http;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.config.dil.JobReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.Page;
import dev.saltworks.connector.RequestRunner;
import dev.saltworks.format.Overflow;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.JobState;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import dev.saltworks.testing.FakeClock;
import dev.saltworks.testing.Jobs;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import mockwebserver3.MockResponse;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;

/** A base for tests that read pages from a real server, with no Spark and no sleep. */
abstract class HttpScenario {
    final FakeClock clock = new FakeClock();
    final List<String> warnings = new ArrayList<>();
    Set<String> stored = Set.of();

    /** Of the last page. */
    Page.Status status;

    Position position;
    Server server = new Server();

    @AfterEach
    void close() {
        server.close();
    }

    /** Every record of the job's first work unit. */
    Json read(String properties) {
        StreamSpec job = Jobs.of(Workspace.merged(
                Json.object().with("ms.source.uri", server.base() + "/items").with("sw.retries", 2),
                Workspace.json(properties.replace("${base}", server.base()))));
        Function<String, StoragePath> files = path -> StoragePath.of(path, Configuration::new);
        Connector source = Jobs.connector(job, stored);
        Connector.PageReader reader = source.open(
                source.credentialsProvider(Map::of, files, clock).credentials(),
                RequestRunner.unlimited(clock),
                Overflow.TEMP_FILE);
        WorkUnit work = Jobs.plan(job, JobState.NEW, Workspace.NOW).units().get(0);
        List<Object> records = new ArrayList<>();
        for (Position at = Position.START; at != null; ) {
            assertTrue(at.pages() < 20, "paging does not end");
            try (Page page = reader.read(work, Query.whole(work, job), at)) {
                records.addAll(page.body().records().ends());
                page.warnings().forEach(warning -> warnings.add(JobReader.NAMES.spell(warning)));
                status = page.status();
                position = at;
                at = page.next();
            }
        }
        return Json.of(records);
    }

    String failure(String properties) {
        return JobReader.NAMES.spell(
                assertThrows(FailedException.class, () -> read(properties)).getMessage());
    }

    /** One reply after another, the last repeating. */
    void script(MockResponse... replies) {
        AtomicInteger next = new AtomicInteger();
        server.answer = request -> replies[Math.min(next.getAndIncrement(), replies.length - 1)];
    }

    static MockResponse ok(String json, String... headers) {
        return Server.json(Workspace.json(json), headers);
    }

    Server.Asked last() {
        return server.asked.get(server.asked.size() - 1);
    }
}
