package dev.saltworks.run;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.config.dil.Job;
import dev.saltworks.config.dil.JobFile;
import dev.saltworks.config.dil.JobReader;
import dev.saltworks.config.dil.PlanSpecReader;
import dev.saltworks.input.SecretResolver;
import dev.saltworks.plan.Windows;
import dev.saltworks.schema.Times;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Unit;
import dev.saltworks.store.StoragePath;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The input of an ingest, read and checked.
 *
 * @param units by variable, the only values to read; empty for all
 * @param files finds a file that the job names: from the working folder, or else beside the job's file
 * @param source the job's file and the properties that were set over it, for running it again
 */
public record IngestRequest(
        Job job,
        StreamSpec spec,
        Instant now,
        Optional<Instant> dataTime,
        Map<String, Set<String>> units,
        Function<String, StoragePath> files,
        Json source) {
    private static final Set<String> MEMBERS = Set.of("job", "set", "now", "dataTime", "backfill", "units");

    /** Reads a job, or an object that names one. */
    public static IngestRequest read(Platform platform, Json input) {
        Json request = input.has("job") ? input : Json.object().with("job", input);
        for (String member : request.members().keySet()) {
            if (!MEMBERS.contains(member)) {
                throw new RefusedException("\"" + member + "\" cannot stand beside \"job\". Put a job's properties"
                        + " into \"set\"; the other members are now, dataTime, backfill and units.");
            }
        }
        Json named = request.get("job");
        StoragePath file = named.isObject() ? null : StoragePath.of(named.text(), platform::hadoop);
        Map<String, Json> properties =
                new LinkedHashMap<>(file == null ? named.members() : JobFile.read(named.text(), content(file)));
        if (request.has("set") && !request.get("set").isObject()) {
            throw new RefusedException("set: is not a JSON object. Write it as {\"property\": value}.");
        }
        properties.putAll(request.get("set").members());

        Function<String, StoragePath> files = location -> {
            StoragePath place = StoragePath.of(location, platform::hadoop);
            boolean relative = !location.startsWith("/") && !location.contains(":");
            return file != null
                            && relative
                            && !place.exists()
                            && file.parent().child(location).exists()
                    ? file.parent().child(location)
                    : place;
        };
        Job read = JobReader.read(properties, file == null ? "" : file.name(), resolver(platform, files));
        StreamSpec spec = read.stream();
        Instant now = instant(request, "now").orElseGet(Instant::now).truncatedTo(ChronoUnit.MILLIS);
        Map<String, Set<String>> units = new LinkedHashMap<>();
        request.get("units")
                .members()
                .forEach((name, values) -> units.put(
                        name,
                        (values.isArray()
                                        ? values.items().stream().map(Json::text)
                                        : Stream.of(values.text().split(",", -1))
                                                .map(String::strip))
                                .collect(Collectors.toCollection(LinkedHashSet::new))));
        if (request.has("backfill")) {
            spec = backfill(spec, request.get("backfill"), now);
        } else if (!units.isEmpty() && spec.write().mode().replacesTable()) {
            throw new RefusedException("units: a snapshot of some units would replace all the others. Read them all.");
        }
        return new IngestRequest(
                read,
                spec,
                now,
                instant(request, "dataTime"),
                units,
                files,
                Json.object().with("jobFile", file).with("set", request.get("set")));
    }

    /** Sums over a window are replaced only whole, so their range grows to the job's own windows. */
    private static StreamSpec backfill(StreamSpec spec, Json range, Instant now) {
        StreamSpec backfill = PlanSpecReader.backfill(
                spec, range.get("from").text(""), range.get("to").text(""));
        Interval asked = new Windows(backfill.planSpec(), now).range();
        List<Interval> windows = new Windows(spec.planSpec(), now).touching(asked);
        if (!spec.write().mode().replacesWholeWindows()
                || windows.isEmpty()
                || spec.planSpec().isRolling()) {
            return backfill;
        }
        return PlanSpecReader.backfill(
                spec,
                Instant.ofEpochMilli(Math.min(asked.low(), windows.get(0).low()))
                        .toString(),
                Instant.ofEpochMilli(Math.max(
                                asked.high(), windows.get(windows.size() - 1).high()))
                        .toString());
    }

    private static byte[] content(StoragePath file) {
        if (file.isFolder()) {
            throw new RefusedException(file + " is a folder. Name a job's file in it.");
        }
        return file.read()
                .orElseThrow(() -> new RefusedException("There is no job file " + file + ". Check the path."));
    }

    private static Optional<Instant> instant(Json request, String member) {
        if (!request.has(member)) {
            return Optional.empty();
        }
        Instant instant = Times.parse(request.get(member).text(), ZoneOffset.UTC);
        if (instant == null) {
            throw new RefusedException(
                    member + ": " + request.get(member) + " is not a time. Write it as 2024-06-01T08:00:00Z.");
        }
        return Optional.of(instant);
    }

    private static SecretResolver resolver(Platform platform, Function<String, StoragePath> files) {
        return new SecretResolver() {
            @Override
            public Optional<String> environment(String name) {
                return platform.environment(name);
            }

            @Override
            public Optional<byte[]> file(String uri) {
                StoragePath file = files.apply(uri);
                return file.isFolder() ? Optional.empty() : file.read();
            }

            @Override
            public Optional<String> sparkSetting(String key) {
                return platform.setting(key);
            }
        };
    }

    /** Whether a unit is among those asked for. */
    public boolean wants(Unit unit) {
        return unit.values().keySet().containsAll(units.keySet()) && mayWant(unit);
    }

    /** Whether the unit may contain a file that was asked for. Its files are not listed yet. */
    boolean mayWant(Unit unit) {
        return units.entrySet().stream()
                .allMatch(only -> !unit.values().containsKey(only.getKey())
                        || only.getValue().contains(unit.values().get(only.getKey())));
    }
}
