package dev.saltworks.testing;

import dev.saltworks.api.Json;
import java.util.List;

/** Stands for a killed process. An Error passes every catch on its way out. */
public final class Death extends Error {
    private static final long serialVersionUID = 1L;

    public static final List<String> STEPS = List.of(
            "storing the state",
            "storing the intent",
            "writing to Delta",
            "storing the revision",
            "moving the head",
            "cleaning up");

    /** Runs a job, which dies if it comes to this step of its commit. It says whether it did. */
    public static boolean at(String step, Workspace space, Json job, Object now) {
        space.onStatus = line -> {
            if (line.equals("Committing: " + step)) {
                throw new Death();
            }
        };
        try {
            space.ingest(job, now);
            return false;
        } catch (Death death) {
            return true;
        } finally {
            space.onStatus = line -> {};
        }
    }
}
