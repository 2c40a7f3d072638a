package dev.saltworks.pipeline;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.catalog.Database;
import dev.saltworks.catalog.Slice;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Creates, lists, retries and cancels the executions in the database. */
public final class Executions {
    static final String LOCK = "executions";

    private final Database database;
    private final InstantSource clock;

    public Executions(Database database, InstantSource clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Creates an execution of the category's pipelines. Nothing is stored if a template cannot be rendered. */
    public Execution create(Definitions definitions, Execution.Request request) {
        return create(request, execution -> execution.bind(definitions));
    }

    /** Creates an embedded execution of one application, without a pipeline file. The context is only for display. */
    public Execution createAdHoc(String category, Json context, String application, Json arguments) {
        Task task = new Task(
                application,
                Task.Type.APPLICATION,
                application,
                arguments,
                List.of(),
                0,
                Duration.ZERO,
                Duration.ZERO,
                Task.LOCAL,
                false);
        PipelineRun run =
                new PipelineRun(new Pipeline(category, "", "", category, List.of(), Duration.ZERO, List.of(task)));
        return create(
                Execution.Request.manual(category, context, false), execution -> execution.pipelines = List.of(run));
    }

    private Execution create(Execution.Request request, Consumer<Execution> fill) {
        return database.write(LOCK, handle -> {
            Execution execution = new Execution(lastId(handle) + 1, newKey(), request, clock.instant());
            fill.accept(execution);
            try {
                Json.parse(execution.toJson().toString());
            } catch (IllegalArgumentException e) {
                throw new RefusedException("The context is nested too deeply to be stored. Flatten it.");
            }
            insert(handle, execution);
            return execution;
        });
    }

    static long lastId(Handle handle) {
        return handle.select("SELECT coalesce(max(id), 0) FROM executions")
                .mapTo(Long.class)
                .one();
    }

    static String newKey() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    static @Nullable Long millis(@Nullable Instant time) {
        return time == null ? null : time.toEpochMilli();
    }

    /** The ids of the scheduled executions that have not ended, oldest first. */
    public List<Long> unfinishedScheduled() {
        return database.read(handle -> handle.select(
                        "SELECT id FROM executions WHERE ended IS NULL AND scheduler IS NOT NULL ORDER BY id")
                .mapTo(Long.class)
                .list());
    }

    static void insert(Handle handle, Execution execution) {
        handle.createUpdate(
                        "INSERT INTO executions (id, category, scheduler, due, runner, state, ended, document) VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                .bind(0, execution.id)
                .bind(1, execution.request.category())
                .bind(2, execution.request.scheduler())
                .bind(3, millis(execution.request.due()))
                .bind(4, execution.runner())
                .bind(5, execution.state().toString())
                .bind(6, millis(execution.ended))
                .bind(7, execution.toJson().toString())
                .execute();
    }

    static Execution load(Handle handle, long id) {
        return handle.select("SELECT document FROM executions WHERE id = ?", id)
                .mapTo(String.class)
                .findOne()
                .map(Json::parse)
                .map(Execution::fromJson)
                .orElseThrow(() -> new FailedException(
                        "There is no execution " + id + ". List them with: saltworks execution list"));
    }

    public Execution get(long id) {
        return database.read(handle -> load(handle, id));
    }

    /** The newest first. An empty category or state means any. */
    public List<Execution> list(String category, String state, Slice slice) {
        String sql = "SELECT document FROM executions WHERE ? IN ('', category) AND ? IN ('', state) ORDER BY id DESC";
        return database.read(handle -> handle.select(sql + slice.sql(), category, state)
                .mapTo(String.class)
                .map(Json::parse)
                .map(Execution::fromJson)
                .list());
    }

    /** The log of each task attempt, in order. */
    public List<Json> logs(long id) {
        return database.read(handle -> handle.select(
                        "SELECT * FROM task_logs WHERE execution = ? ORDER BY pipeline, task, attempt", id)
                .map((row, context) -> Json.object()
                        .with("pipeline", row.getString("pipeline"))
                        .with("task", row.getString("task"))
                        .with("attempt", row.getInt("attempt"))
                        .with("text", row.getString("lines")))
                .list());
    }

    /** Reopens an ended execution to rerun its unsuccessful tasks. Templates that had failed are rendered again. */
    public Execution retry(long id, Supplier<Definitions> definitions) {
        return database.write(LOCK, handle -> {
            Execution execution = load(handle, id);
            if (execution.ended == null || execution.state() == RunState.SUCCEEDED) {
                throw new RefusedException("Execution " + id + " is " + execution.state()
                        + ", and only one that failed or was cancelled can be retried.");
            }
            if (execution.pipelines.isEmpty()) {
                execution = rebind(execution, definitions.get());
            }
            execution.pipelines.stream()
                    .filter(run -> run.state != RunState.SUCCEEDED)
                    .forEach(PipelineRun::retry);
            execution.ended = null;
            handle.execute(
                    "UPDATE executions SET state = ?, ended = NULL, cancelling = 0, owner = NULL, lease = 0, document = ? WHERE id = ?",
                    execution.state().toString(),
                    execution.toJson().toString(),
                    id);
            return execution;
        });
    }

    private static Execution rebind(Execution failed, Definitions definitions) {
        Execution.Request old = failed.request;
        Scheduler scheduler = definitions.scheduler(String.valueOf(old.scheduler()));
        Execution.Request request = new Execution.Request(
                old.category(),
                scheduler.contextAt(requireNonNull(old.due())),
                old.onAirflow(),
                old.scheduler(),
                old.due());
        Execution execution = new Execution(failed.id, failed.key, request, failed.created);
        execution.bind(definitions);
        return execution;
    }

    /** Requests cancellation. The current runner, or else the next one, stops the tasks. */
    public void cancel(long id) {
        if (database.write(
                        LOCK,
                        handle -> handle.execute(
                                "UPDATE executions SET cancelling = 1 WHERE id = ? AND ended IS NULL", id))
                == 0) {
            throw new RefusedException("Execution " + id + " has already ended as " + get(id).state() + ".");
        }
    }
}
