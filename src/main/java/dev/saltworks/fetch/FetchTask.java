package dev.saltworks.fetch;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.RunClock;
import dev.saltworks.connector.Throttle;
import dev.saltworks.settings.Setting;
import dev.saltworks.skew.Salted;
import dev.saltworks.skew.WeightedPartitioner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/** One Spark task of a round: its share of the connections, each a thread that takes the heaviest fragment left. */
final class FetchTask {
    /** A request that takes longer than this is named in the progress. */
    private static final double SLOW_MILLIS = 5_000;

    private static final double LOG_EVERY_MILLIS = 30_000;

    private final Round round;
    private final TaskContext task;
    private final LiveProgress live;
    private final int lanes;
    private final RunClock clock;
    private final Throttle throttle;
    private final Queue<Assignment> queue;
    private final Queue<FragmentReport> reports = new ConcurrentLinkedQueue<>();
    private final List<Connector.PageReader> readers = new CopyOnWriteArrayList<>();
    private final Map<Thread, Supplier<String>> requests = new ConcurrentHashMap<>();
    private final AtomicInteger busy = new AtomicInteger();
    private final double began;
    private double lastLogged = Double.NEGATIVE_INFINITY;
    private volatile boolean over;
    private volatile boolean aborted;

    /** A task's reports. A fragment that it did not come to has none. */
    record Result(int partition, String executor, List<FragmentReport> reports, Throttle.Usage usage)
            implements Serializable {}

    private FetchTask(Round round, List<Assignment> assignments, TaskContext task) {
        this.round = round;
        this.task = task;
        this.live = LiveProgress.of(round.runId());
        this.lanes = WeightedPartitioner.slotsOf(task.partitionId(), round.tasks(), round.connections());
        this.clock = RunClock.until(() -> aborted || live.stopping || task.isInterrupted());
        this.throttle = new Throttle(
                lanes,
                round.perSecond() * lanes / round.connections(),
                round.delay() + task.partitionId() * 1000 / round.perSecond(),
                clock);
        this.queue = new ConcurrentLinkedQueue<>(assignments.stream()
                .sorted(Comparator.comparingDouble(Assignment::delay)
                        .thenComparingDouble(
                                assignment -> -assignment.fragment().pagesLeft())
                        .thenComparingInt(Assignment::slot))
                .toList());
        this.began = clock.now();
    }

    static Iterator<Result> run(Round round, Iterator<Tuple2<Salted, Assignment>> fragments)
            throws InterruptedException {
        List<Assignment> assignments = new ArrayList<>();
        fragments.forEachRemaining(pair -> assignments.add(pair._2()));
        TaskContext task = TaskContext.get();
        FetchTask fetch = new FetchTask(round, assignments, task);
        fetch.work();
        String executor = SparkEnv.get().executorId();
        return List.of(new Result(task.partitionId(), executor, List.copyOf(fetch.reports), fetch.throttle.usage()))
                .iterator();
    }

    private void work() throws InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            int count = Math.min(lanes, queue.size());
            busy.set(count);
            List<Future<Boolean>> running = IntStream.range(0, count)
                    .mapToObj(lane -> threads.submit(this::lane))
                    .toList();
            threads.shutdown();
            while (!threads.awaitTermination(RunClock.POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                tellOfSlowest();
                try {
                    clock.sleep(0);
                } catch (FetchSuspendedException stopped) {
                    readers.forEach(Connector.PageReader::cancel);
                }
            }
            for (Future<Boolean> lane : running) {
                lane.get();
            }
        } catch (ExecutionException e) {
            throw failure(requireNonNull(e.getCause()));
        } finally {
            aborted = true;
            live.waiting.remove(task.partitionId());
            readers.forEach(Connector.PageReader::cancel);
        }
    }

    /** The driver shows it if it shares this JVM. On a cluster it is in the executor's log. */
    private void tellOfSlowest() {
        Optional<String> slowest = requests.entrySet().stream()
                .map(request -> Map.entry(throttle.inFlightFor(request.getKey()), request.getValue()))
                .filter(request -> request.getKey() > SLOW_MILLIS)
                .max(Map.Entry.comparingByKey())
                .map(request -> "waiting " + Math.round(request.getKey() / 1000) + " s for "
                        + round.credentials()
                                .secrets()
                                .redact(request.getValue().get()));
        live.waiting.compute(task.partitionId(), (id, before) -> slowest.orElse(null));
        if (slowest.isPresent() && clock.now() - lastLogged > LOG_EVERY_MILLIS) {
            lastLogged = clock.now();
            LoggerFactory.getLogger(FetchTask.class).warn("A connection is {}", slowest.get());
        }
    }

    /** Spark logs what a task throws, so it carries no cause that could hold a secret. */
    private RuntimeException failure(Throwable cause) {
        String message = round.credentials().secrets().redact(cause.toString());
        if (cause instanceof OutOfMemoryError) {
            return new FailedException(
                    FailedException.explain(cause) + " A lower " + Setting.CONNECTIONS + " needs less.");
        }
        if (cause instanceof IOException || cause instanceof UncheckedIOException) {
            return new FailedException("Records could not be staged in " + round.data() + " (" + message
                    + "). Check the space and the permissions there, and run the job again.");
        }
        RuntimeException bug = new IllegalStateException(message);
        bug.setStackTrace(cause.getStackTrace());
        return bug;
    }

    private boolean lane() throws IOException {
        Connector.PageReader reader = round.source().open(round.credentials(), throttle);
        readers.add(reader);
        boolean ended = false;
        try (reader;
                StagedFile file = new StagedFile(round.data())) {
            Connection connection = new Connection(reader);
            // Every connection takes one fragment whatever the time, so that every round gets on.
            for (Assignment next = queue.poll();
                    next != null && waitFor(next);
                    next = connection.isOver() ? null : queue.poll()) {
                FragmentReport report = new FragmentReader(round, next, file).read(connection);
                reports.add(report);
                if (report.trouble() instanceof FetchSuspendedException pause) {
                    if (round.renews() || pause.reason() != FetchSuspendedException.Reason.UNAUTHORIZED) {
                        over = true;
                    }
                    if (pause.reason() == FetchSuspendedException.Reason.LONG_WAIT) {
                        live.stopping = true;
                    }
                }
            }
            ended = true;
        } finally {
            busy.decrementAndGet();
            if (!ended) {
                aborted = true;
            }
        }
        return ended;
    }

    private boolean waitFor(Assignment assignment) {
        try {
            clock.sleep(began + assignment.delay() - clock.now());
            return true;
        } catch (FetchSuspendedException stopped) {
            return false;
        }
    }

    private final class Connection implements FragmentReader.Lane {
        private final Connector.PageReader reader;

        Connection(Connector.PageReader reader) {
            this.reader = reader;
        }

        @Override
        public Connector.PageReader reader() {
            return reader;
        }

        @Override
        public boolean isOver() {
            return over || clock.now() - began > Round.BUDGET.toMillis();
        }

        @Override
        public boolean isDraining() {
            return queue.isEmpty() && 2 * busy.get() <= lanes + 1;
        }

        @Override
        public boolean isRetry() {
            return task.attemptNumber() > 0 || task.stageAttemptNumber() > 0;
        }

        @Override
        public void asks(Supplier<String> request) {
            requests.put(Thread.currentThread(), request);
        }

        @Override
        public void count(long rows) {
            live.pages.increment();
            live.rows.add(rows);
        }
    }
}
