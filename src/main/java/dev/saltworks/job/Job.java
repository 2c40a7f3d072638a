package dev.saltworks.job;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A job that has been checked. It can be sent to executors, and holds secrets.
 *
 * @param name what its coverage is kept under, within the asset
 * @param requestShape equal for two jobs whose requests for one unit and interval stage the same rows
 * @param arguments its properties as they were written, without secrets
 * @param fullFirstRun whether a first run uses the first value of a list parameter
 */
public record Job(
        String name,
        AssetPath asset,
        Schedule schedule,
        List<SecondaryInput> secondaryInputs,
        Endpoint endpoint,
        RequestSpec request,
        Paging paging,
        List<ResponseRule> rules,
        Authentication authentication,
        Network network,
        Limits limits,
        Decoding decoding,
        Columns columns,
        Table table,
        boolean fullFirstRun,
        String requestShape,
        Json arguments,
        Secrets secrets,
        List<String> warnings)
        implements Serializable {
    /** The name of a job without {@code job.name}. It is not the file's, or renaming that would lose the coverage. */
    public static final String UNNAMED = "default";

    /**
     * Checks the properties.
     *
     * @param fileName where they came from, which names the asset if nothing else does; may be empty
     * @throws RefusedException with every fault
     */
    public static Job of(Map<String, Json> properties, String fileName, SecretResolver surroundings) {
        return JobReader.read(properties, fileName, surroundings);
    }

    /** Whether a query can be cut by time without changing the rows. */
    public boolean cutsByTime() {
        return table.timeField() != null && table.matchesByKey() && request.sendsBothBounds();
    }

    /** The same job as a backfill of a range. */
    public Job backfilling(String from, String to) {
        Bound low = new Bound(from, schedule.zone());
        Bound high = new Bound(to, schedule.zone());
        List<String> faults = Stream.of(
                        low.fault().map(fault -> "--from: " + fault),
                        high.fault().map(fault -> "--to: " + fault),
                        Watermarks.reversal(low, high),
                        Optional.of("ms.backfill: " + Table.NO_BACKFILL).filter(fault -> table.snapshot()))
                .flatMap(Optional::stream)
                .toList();
        if (!faults.isEmpty()) {
            throw new RefusedException(faults);
        }
        return new Job(
                name,
                asset,
                schedule.backfilling(low, high),
                secondaryInputs,
                endpoint,
                request,
                paging,
                rules,
                authentication,
                network,
                limits,
                decoding,
                columns,
                table,
                fullFirstRun,
                requestShape,
                arguments.with("backfill", Json.object().with("from", from).with("to", to)),
                secrets,
                warnings);
    }

    @Override
    public String toString() {
        return "job " + name + " of " + asset;
    }
}
