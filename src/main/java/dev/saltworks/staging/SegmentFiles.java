package dev.saltworks.staging;

import dev.saltworks.api.FailedException;
import dev.saltworks.store.StoragePath;
import java.io.IOException;
import okio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Where the connections of one process or task stage their segments. A small segment waits in memory until it ends, and
 * then joins a shared file; a large one gets a file of its own. So a slow request keeps no finished segment from
 * becoming durable.
 */
public final class SegmentFiles {
    private static final long MIN_BUFFER = 64 << 10;
    private static final long MAX_BUFFER = 8 << 20;

    final StoragePath folder;
    final long bufferBytes;
    private @Nullable StagedFile shared;

    /** After a failed write the shared file may lack segments that have been reported, so nothing more may be journalled. */
    private @Nullable IOException failure;

    /** The buffers of all the run's connections take a sixteenth of the heap at most. */
    public SegmentFiles(StoragePath folder, int connections) {
        this.folder = folder;
        this.bufferBytes =
                Math.max(MIN_BUFFER, Math.min(MAX_BUFFER, Runtime.getRuntime().maxMemory() / 16 / connections));
    }

    synchronized StagedFile.Start append(Buffer records, Buffer hashes) throws IOException {
        try {
            shared = shared == null ? new StagedFile(folder) : shared;
            return shared.append(records, hashes);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Makes every finished segment durable. */
    public synchronized void flush() {
        try {
            if (shared != null) {
                shared.close();
            }
        } catch (IOException e) {
            failure = e;
        }
        shared = null;
        if (failure != null) {
            throw cannotStage(failure.toString());
        }
    }

    public FailedException cannotStage(String cause) {
        return new FailedException("Records could not be staged in " + folder + " (" + cause
                + "). Check the space and the permissions there, and run the job again.");
    }
}
