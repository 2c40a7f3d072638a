package dev.saltworks.store;

/** An exclusive write lock. */
public interface Lock extends AutoCloseable {
    /**
     * To be called right before a write that must not race.
     *
     * @throws dev.saltworks.api.FailedException if the lock has passed to another run
     */
    void confirm();

    @Override
    void close();
}
