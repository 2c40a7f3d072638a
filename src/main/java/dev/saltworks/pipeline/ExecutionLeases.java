package dev.saltworks.pipeline;

import dev.saltworks.catalog.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Collectors;

/** One runner's hold on the executions that it drives. It is a lease, so that another takes over from one that died. */
final class ExecutionLeases {
    static final Duration TERM = Duration.ofSeconds(60);

    private static final String MACHINE = machine();

    private final Database database;
    private final InstantSource clock;
    private final String owner = process(ProcessHandle.current()) + " " + Executions.newKey();

    private record Open(long id, String owner, long lease) {}

    ExecutionLeases(Database database, InstantSource clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Containers may share a host's name and still number their processes apart. */
    private static String machine() {
        Path space = Path.of("/proc/self/ns/pid");
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + Files.readSymbolicLink(space);
        } catch (IOException e) {
            return UUID.randomUUID().toString();
        }
    }

    private static String process(ProcessHandle process) {
        return MACHINE + " " + process.pid();
    }

    /** A dead process of this machine need not be waited for. */
    private static boolean isDead(String owner) {
        String[] parts = owner.split(" ", -1);
        return parts[0].equals(MACHINE)
                && ProcessHandle.of(Long.parseLong(parts[1])).isEmpty();
    }

    /**
     * Takes executions that nobody holds, the oldest first. Those of one scheduler take turns, in the order of their dues.
     *
     * @param only this one, whatever its turn
     */
    List<Execution> take(int most, boolean withAirflow, OptionalLong only) {
        String turn = only.isPresent()
                ? "e.id = " + only.getAsLong()
                : "(e.cancelling = 1 OR NOT EXISTS (SELECT 1 FROM executions p WHERE p.ended IS NULL AND p.scheduler = e.scheduler AND p.due < e.due))";
        return database.read(handle -> handle
                .select("SELECT id, coalesce(owner, '') AS owner, lease FROM executions e WHERE ended IS NULL AND "
                        + turn + (withAirflow ? "" : " AND runner = 'embedded'"))
                .map((row, context) -> new Open(row.getLong("id"), row.getString("owner"), row.getLong("lease")))
                .list()
                .stream()
                .sorted(Comparator.comparingLong(Open::id))
                .filter(open -> !open.owner.equals(owner) && (open.lease <= clock.millis() || isDead(open.owner)))
                .filter(open -> handle.execute(
                                "UPDATE executions SET owner = ?, lease = ? WHERE id = ? AND coalesce(owner, '') = ? AND lease = ? AND ended IS NULL",
                                owner,
                                until(),
                                open.id,
                                open.owner,
                                open.lease)
                        == 1)
                .limit(most)
                .map(open -> Executions.load(handle, open.id))
                .toList());
    }

    private long until() {
        return clock.millis() + TERM.toMillis();
    }

    /** Renews the leases, and gives each execution that is still held with whether it is to be cancelled. */
    Map<Long, Boolean> renew() {
        return database.read(handle -> {
            handle.execute(
                    "UPDATE executions SET lease = ? WHERE ended IS NULL AND owner = ? AND lease < ?",
                    until(),
                    owner,
                    until() - TERM.toMillis() / 10);
            return handle.select("SELECT id, cancelling FROM executions WHERE ended IS NULL AND owner = ?", owner)
                    .map((row, context) -> Map.entry(row.getLong("id"), row.getInt("cancelling") == 1))
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        });
    }

    /** False if it has passed to another runner. */
    boolean save(Execution execution) {
        return database.read(handle -> handle.createUpdate(
                                "UPDATE executions SET state = ?, ended = ?, document = ? WHERE id = ? AND owner = ?")
                        .bind(0, execution.state().toString())
                        .bind(1, Executions.millis(execution.ended))
                        .bind(2, execution.toJson().toString())
                        .bind(3, execution.id)
                        .bind(4, owner)
                        .execute())
                == 1;
    }

    void saveLog(Execution execution, PipelineRun pipeline, TaskRun task, String lines) {
        database.read(handle -> handle.execute(
                "INSERT INTO task_logs VALUES (?, ?, ?, ?, ?) ON CONFLICT (execution, pipeline, task, attempt) DO UPDATE SET lines = excluded.lines",
                execution.id,
                pipeline.pipeline.name(),
                task.task.name(),
                task.attempts,
                execution.secrets().redact(lines).replace('\0', ' ')));
    }

    void release() {
        database.read(handle -> handle.execute(
                "UPDATE executions SET owner = NULL, lease = 0 WHERE ended IS NULL AND owner = ?", owner));
    }
}
