package dev.saltworks.lake;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.RefusedException;
import dev.saltworks.store.StoredJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Loads and publishes whole assets. */
public final class Assets {
    private static final Pattern UNSTORABLE = Pattern.compile("[ ,;{}()\\n\\t=]");

    private final Platform platform;
    private final Lake lake;
    private final List<String> warnings = new ArrayList<>();

    /** A revision with its rows. */
    public record Loaded(Revision revision, Dataset<Row> rows) {}

    public Assets(Platform platform) {
        this.platform = platform;
        this.lake = Lake.of(platform);
    }

    /** In a session that reads values unchanged. */
    public Loaded load(AssetPath path) {
        return load(() -> DeltaTable.newSession(platform.spark()), path);
    }

    /** The session is asked for only if the asset exists. */
    public Loaded load(Supplier<SparkSession> session, AssetPath path) {
        Asset asset = lake.asset(path);
        AssetWriter.catchUp(platform, asset);
        Revision revision = asset.require(path.revision());
        return new Loaded(revision, asset.load(session.get(), revision, this::warn));
    }

    /** What went wrong beside the commits of {@link #publish}, for the run's result. */
    public List<String> warnings() {
        return warnings;
    }

    private void warn(String warning) {
        platform.progress().event("warning: " + warning);
    }

    /** Makes the rows the next revision, in place of the present ones. Without a data time the asset's is kept. */
    public Revision publish(AssetPath path, Dataset<Row> rows, Origin origin, Optional<Instant> dataTime) {
        if (path.revision() != null) {
            throw new RefusedException(
                    path + " names a revision, which cannot be written. Write " + path.withoutRevision() + ".");
        }
        Asset asset = lake.asset(path);
        asset.dataset().requireOpen(Instant.now());
        requireStorable(rows.schema());
        asset.dataset().requireCompatible(rows.schema());
        try (AssetWriter writer = AssetWriter.open(platform, asset)) {
            if (!writer.lastRuns().isEmpty()) {
                warn("This replaces the rows that were ingested into " + path + ", and resets its coverage.");
            }
            Revision revision = replace(writer, rows, Provenance.next(asset, dataTime, origin), Map.of());
            warnings.addAll(writer.warnings());
            return revision;
        }
    }

    /** Publishes an older revision's rows as the newest. Coverage goes back with them, so that an ingest reads the rest again. */
    public Revision restore(AssetPath path) {
        if (path.revision() == null) {
            throw new RefusedException("Say which revision to restore, as in " + path.at(0)
                    + ". List them with: saltworks catalog history " + path);
        }
        Asset asset = lake.asset(path);
        Revision old = asset.require(path.revision());
        asset.dataset().requireOpen(Instant.now());
        try (AssetWriter writer = AssetWriter.open(platform, asset)) {
            Dataset<Row> rows = asset.load(writer.table().session(), old, this::warn);
            Json coverage = StoredJson.read(StoredJson.numbered(asset.own("coverage"), old.number()))
                    .orElseThrow(
                            () -> new FailedException(
                                    path
                                            + " is past its retention, and what it covered is no longer known. Restore a later revision."));
            Origin origin = Origin.reworking("restore", Json.object().with("asset", path), old, old.upstream());
            return replace(
                    writer,
                    rows,
                    Provenance.next(asset, Optional.of(old.provenance().dataTime()), origin),
                    coverage.get("jobs").members());
        }
    }

    static Revision replace(AssetWriter writer, Dataset<Row> rows, Provenance provenance, Map<String, Json> states) {
        requireStorable(rows.schema());
        if (writer.hasTable()) {
            writer.table().makeRoomFor(rows.schema());
        }
        AssetHead head = writer.metadata().head();
        writer.commit(
                new Change.Replace(rows),
                new CommitIntent(provenance, CommitIntent.Revises.ALWAYS, head.extracted(), head.retentionDays(), true),
                states);
        return writer.asset().require(null);
    }

    /** Gives a new minor version the rows and coverage of the last one. They become a revision with its first run. */
    public void inherit(AssetWriter writer) {
        writer.asset().predecessor().ifPresent(earlier -> {
            try (AssetWriter other = AssetWriter.open(platform, earlier)) {
                Revision source = earlier.require(null);
                platform.progress().event("Starting from the rows and coverage of " + source.path());
                AssetHead head = other.metadata().head();
                Origin origin = new Origin(Origin.APPLICATION, "", Json.object(), List.of(source.path()));
                writer.commit(
                        new Change.Replace(earlier.load(writer.table().session(), source, this::warn)),
                        new CommitIntent(
                                Provenance.next(earlier, Optional.empty(), origin),
                                CommitIntent.Revises.NEVER,
                                head.extracted(),
                                head.retentionDays(),
                                true),
                        earlier.states(head));
            }
        });
    }

    /** Delta refuses some names, and silently leaves out a column that has no type. */
    private static void requireStorable(StructType schema) {
        List<String> faults = new ArrayList<>();
        findUnstorable(schema, "", faults);
        if (!faults.isEmpty()) {
            throw new RefusedException(faults);
        }
    }

    private static void findUnstorable(DataType type, String path, List<String> faults) {
        if (type instanceof StructType struct) {
            Set<String> seen = new HashSet<>();
            for (StructField field : struct.fields()) {
                String name = path.isEmpty() ? field.name() : path + "." + field.name();
                if (UNSTORABLE.matcher(field.name()).find()) {
                    faults.add(
                            "The column \"" + name
                                    + "\" cannot be stored under that name. Give it an alias without spaces or any of ,;{}()=.");
                } else if (!seen.add(field.name().toLowerCase(Locale.ROOT))) {
                    faults.add("Two columns are named \"" + name + "\". Drop one, or rename it with AS.");
                }
                findUnstorable(field.dataType(), name, faults);
            }
        } else if (type instanceof ArrayType array) {
            findUnstorable(array.elementType(), path + "[]", faults);
        } else if (type instanceof MapType map) {
            findUnstorable(map.valueType(), path + ".value", faults);
        } else if (type.equals(DataTypes.NullType)) {
            faults.add("The column \"" + path + "\" has no type. Give it one, as in CAST(NULL AS STRING).");
        }
    }
}
