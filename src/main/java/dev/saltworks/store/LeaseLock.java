package dev.saltworks.store;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A lock for file systems that have none.
 *
 * <p>Each contender writes its own file, named by its expiry time, and then lists the folder. It holds the lease only
 * if no other unexpired file is there. Of two contenders at least one sees the other, so this needs no atomic create,
 * only read-after-write listings. The holder renews its file, and a dead holder's file expires.
 */
final class LeaseLock implements Lock {
    /** How long a crashed run blocks the next. It must far exceed the clock skew between two drivers. */
    static final Duration TERM = Duration.ofSeconds(90);

    private static final Duration RENEWAL = Duration.ofSeconds(15);
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})_(.+)\\.json");

    private final StoragePath folder;
    private final LongSupplier clock;
    private final String holder = UUID.randomUUID().toString();
    private final ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "saltworks-lease");
        thread.setDaemon(true);
        return thread;
    });
    private long expiry;

    private LeaseLock(StoragePath folder, LongSupplier clock) {
        this.folder = folder;
        this.clock = clock;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A renewal that fails shows in confirm().
    static Optional<Lock> tryTake(StoragePath folder, LongSupplier clock) {
        LeaseLock lease = new LeaseLock(folder, clock);
        lease.extend();
        if (lease.isContested()) {
            lease.close();
            return Optional.empty();
        }
        lease.renewals.scheduleWithFixedDelay(lease::renew, RENEWAL.toSeconds(), RENEWAL.toSeconds(), TimeUnit.SECONDS);
        return Optional.of(lease);
    }

    private StoragePath file(long until) {
        return folder.child(until + "_" + holder + ".json");
    }

    private synchronized void extend() {
        long old = expiry;
        long next = clock.getAsLong() + TERM.toMillis();
        if (next != old) {
            StoredJson.write(file(next), Json.object());
            expiry = next;
            file(old).delete();
        }
    }

    private synchronized void renew() {
        try {
            if (clock.getAsLong() < expiry) {
                extend();
            }
        } catch (UncheckedIOException e) {
            // The next renewal tries again, and several fit into one term.
        }
    }

    private boolean isContested() {
        boolean contested = false;
        for (StoragePath other : folder.list()) {
            Matcher name = NAME.matcher(other.name());
            if (name.matches() && !name.group(2).equals(holder)) {
                if (Long.parseLong(name.group(1)) > clock.getAsLong()) {
                    contested = true;
                } else {
                    other.delete();
                }
            }
        }
        return contested;
    }

    @Override
    public synchronized void confirm() {
        if (clock.getAsLong() >= expiry || !file(expiry).exists()) {
            throw new FailedException("The lease in " + folder + " ran out, so another run may be writing this asset."
                    + " Run the job again: it goes on from what is staged.");
        }
    }

    @Override
    public synchronized void close() {
        renewals.shutdown();
        file(expiry).delete();
        expiry = 0;
    }
}
