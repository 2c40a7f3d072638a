package dev.saltworks.connector;

import dev.saltworks.api.Json;
import dev.saltworks.format.Overflow;
import dev.saltworks.plan.Position;
import dev.saltworks.plan.Query;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Somewhere that records come from. It is made on the driver and sent to executors.
 *
 * <p>A source knows how one page leads to the next. It knows nothing of rounds, splitting or staging.
 */
public interface Connector extends Serializable {
    /**
     * The driver's credentials.
     *
     * @param input reads the variables of the authentication secondary input, afresh at each call
     * @param files where a file of credentials is found
     */
    CredentialsProvider credentialsProvider(
            Supplier<Map<String, String>> input, Function<String, StoragePath> files, RunClock clock);

    /**
     * The units that the source has itself, each with its version. Most have none, and read the planner's.
     *
     * @param grid each of the job's units over each of its windows
     */
    default Optional<List<WorkUnit>> list(Supplier<List<WorkUnit>> grid, RunClock clock, Consumer<String> warn) {
        return Optional.empty();
    }

    /** The first request of a work unit, for a person and without its secrets: its {@code method} and {@code url}, and any {@code headers} and {@code body}. */
    Json describe(WorkUnit work, Credentials credentials);

    /**
     * The start of a work unit, for a person who is waiting: asked for once, and with nothing written. Where it is not what the job expects, what came may still be returned, and the complaint goes to the consumer.
     */
    Page peek(Credentials credentials, WorkUnit work, Consumer<String> complaint);

    /**
     * A reader for one connection, used by one thread at a time.
     *
     * @param overflows where the records of a large page go as they are parsed
     */
    PageReader open(Credentials credentials, RequestRunner runner, Overflow.Factory overflows);

    /** Reads pages, one at a time and in any order of queries. */
    interface PageReader extends AutoCloseable {
        /**
         * One whole page, after any retries. An empty page is not the last unless it has no next position.
         *
         * @throws FetchSuspendedException if the same page is to be asked for in a later round
         * @throws FailedException if the work unit cannot be read
         */
        Page read(WorkUnit work, Query query, Position at);

        /** How many usual pages a query is worth, from a source that gives it as one, and so could not be stopped half-way to be cut. */
        default OptionalDouble weigh(WorkUnit work, Query query) {
            return OptionalDouble.empty();
        }

        /** A page's request for a person, without secrets. It may be called from any thread. */
        default String describe(WorkUnit work, Query query, Position at) {
            return work.toString();
        }

        /** Breaks off the request in flight. It may be called from another thread, also after {@link #close}. */
        void cancel();

        @Override
        default void close() {}
    }
}
