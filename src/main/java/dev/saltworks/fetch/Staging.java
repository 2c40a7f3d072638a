package dev.saltworks.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import dev.saltworks.api.Json;
import dev.saltworks.schema.Type;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Intervals;
import dev.saltworks.state.Unit;
import dev.saltworks.store.StoragePath;
import dev.saltworks.store.StoredJson;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * An asset's staged records, with the journal that says which of them count. Use it under the asset's lock.
 *
 * <p>Each kind of request has an area of its own, with {@code data/} and {@code journal/}. A journal entry holds the
 * whole progress of the units that a round touched, and a later entry wins. A file that no entry names is void.
 */
public final class Staging {
    /** After this the source has moved on too far for staged rows to pass as fresh. */
    private static final Duration SHELF_LIFE = Duration.ofHours(24);

    private static final Gson GSON = new Gson();

    private final StoragePath root;
    /** On the wall clock, which a job's own "now" does not move. */
    private final Instant now = Instant.now();

    public Staging(StoragePath root) {
        this.root = root;
    }

    /**
     * The area of a job's requests.
     *
     * @param requests any text that differs wherever the requests do; only its hash is stored
     */
    public Area area(String job, String requests) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest((job + "\n" + requests).getBytes(UTF_8));
            return new Area(root.child(HexFormat.of().formatHex(hash, 0, 12)), job);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private StoragePath notice() {
        return root.child("commit.json");
    }

    /** Says what a commit is about to publish, so that its staging is void once it has, whatever happens in between. */
    public void announce(String job, String runId, Map<Unit, Intervals> read) {
        Map<String, Json> units = new LinkedHashMap<>();
        read.forEach((unit, time) -> units.put(unit.key(), time.toJson()));
        StoredJson.write(
                notice(), Json.object().with("job", job).with("runId", runId).with("read", units));
    }

    /**
     * Removes what is too old, what no journal names, and what a commit has consumed or overlapped.
     *
     * @param lastRun the id of the run that last committed for a job
     */
    public void sweep(Function<String, Optional<String>> lastRun) {
        Json notice = StoredJson.read(notice())
                .filter(said -> lastRun.apply(said.get("job").text())
                        .equals(Optional.of(said.get("runId").text())))
                .orElse(Json.NULL);
        Map<String, Intervals> read = new HashMap<>();
        notice.get("read").members().forEach((unit, time) -> read.put(unit, Intervals.fromJson(time)));
        Intervals anyUnit = new Intervals(
                read.values().stream().flatMap(time -> time.parts().stream()).toList());
        keep((job, unit) -> {
            // Another job's units may be other names for the same rows.
            Intervals stale =
                    job.equals(notice.get("job").text()) ? read.getOrDefault(unit.unit, Intervals.NONE) : anyUnit;
            return !stale.overlaps(unit.interval)
                    && Math.abs(now.toEpochMilli() - unit.stagedAt) < SHELF_LIFE.toMillis();
        });
        notice().delete();
    }

    /** Removes all that a job has staged. */
    public void discard(String job) {
        keep((owner, unit) -> !owner.equals(job));
    }

    private void keep(BiPredicate<String, UnitProgress> wanted) {
        for (StoragePath folder : root.list()) {
            if (folder.isFolder()) {
                List<Json> entries = entries(folder);
                Area area = new Area(
                        folder,
                        entries.isEmpty() ? "" : entries.get(0).get("job").text());
                area.shrinkTo(replay(entries).values().stream()
                        .filter(unit -> wanted.test(area.job, unit))
                        .toList());
            }
        }
    }

    private static List<Json> entries(StoragePath area) {
        StoragePath journal = area.child("journal");
        return StoredJson.numbers(journal).stream()
                .flatMap(number -> StoredJson.read(StoredJson.numbered(journal, number)).stream())
                .toList();
    }

    private static Map<String, UnitProgress> replay(List<Json> entries) {
        Map<String, UnitProgress> units = new LinkedHashMap<>();
        for (Json entry : entries) {
            if (entry.has("whole")) {
                units.clear();
            }
            for (Json item : entry.get("units").items()) {
                UnitProgress unit = GSON.fromJson(item.toString(), UnitProgress.class);
                units.put(unit.key(), unit);
            }
        }
        units.values()
                .removeIf(unit -> (unit.pages() == 0 && unit.files().findAny().isEmpty()) || unit.isSkipped());
        return units;
    }

    /** The staging of one kind of request. */
    public static final class Area {
        private final StoragePath folder;
        private final String job;

        private Area(StoragePath folder, String job) {
            this.folder = folder;
            this.job = job;
        }

        public StoragePath data() {
            return folder.child("data");
        }

        /** By key, the units whose files are all there. One that ended in a tolerated error deserves another try. */
        Map<String, UnitProgress> load() {
            Set<String> present = data().list().stream().map(StoragePath::name).collect(Collectors.toSet());
            Map<String, UnitProgress> units = replay(entries(folder));
            units.values().removeIf(unit -> !unit.files().allMatch(present::contains));
            units.values()
                    .removeIf(unit ->
                            unit.isTolerated() && unit.pending().findAny().isEmpty());
            return units;
        }

        /** By unit, the intervals of which at least this many pages are staged. */
        public Map<String, List<Interval>> begun(long pages) {
            return load().values().stream()
                    .filter(unit -> unit.pages() >= pages)
                    .collect(Collectors.groupingBy(
                            unit -> unit.unit, Collectors.mapping(unit -> unit.interval, Collectors.toList())));
        }

        /** The columns' types, as the source last gave them; none if it does not know any. */
        public Map<String, Type> types() {
            Map<String, Type> types = new LinkedHashMap<>();
            StoredJson.read(folder.child("types.json"))
                    .ifPresent(file -> file.get("types")
                            .members()
                            .forEach((name, type) -> types.put(name, Type.parse(type.text()))));
            return types;
        }

        void recordTypes(Map<String, Type> types) {
            if (!types.isEmpty()) {
                StoredJson.write(folder.child("types.json"), Json.object().with("types", types));
            }
        }

        void record(Collection<UnitProgress> units) {
            append(Json.object(), units);
        }

        private long append(Json entry, Collection<UnitProgress> units) {
            StoragePath journal = folder.child("journal");
            long number = StoredJson.numbers(journal).stream().reduce(-1L, Math::max) + 1;
            StoredJson.write(
                    StoredJson.numbered(journal, number),
                    entry.with("job", job).with("units", Json.parse(GSON.toJson(List.copyOf(units)))));
            return number;
        }

        /** The entry comes first, so that a crash half-way brings nothing back. */
        private void shrinkTo(List<UnitProgress> units) {
            long whole = append(Json.object().with("whole", true), units);
            StoragePath journal = folder.child("journal");
            StoredJson.numbers(journal).stream()
                    .filter(number -> number < whole)
                    .forEach(number -> StoredJson.numbered(journal, number).delete());
            if (units.isEmpty()) {
                folder.delete();
                return;
            }
            Set<String> named = units.stream().flatMap(UnitProgress::files).collect(Collectors.toSet());
            data().list().stream().filter(file -> !named.contains(file.name())).forEach(StoragePath::delete);
        }
    }
}
