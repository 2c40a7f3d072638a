package dev.saltworks.job;

import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How fetched rows become the table.
 *
 * @param order the fields whose highest values win a key
 * @param timeField the record's field that windows filter on
 * @param wholeUnits whether a unit that is read again replaces all of its rows, as a file does
 * @param mostDeleted the share of a window's rows that may be deleted without stopping the run
 * @param fileRows the most rows in a file; 0 leaves that to the table's size
 * @param upkeep whether runs merge, sort and vacuum the table's files
 * @param allOrNone whether one failed unit keeps the others from being published
 * @param metastoreName under which the session's metastore is to know the table; may be empty
 */
public record Table(
        boolean snapshot,
        List<FieldPath> keys,
        List<FieldPath> order,
        @Nullable TimeField timeField,
        boolean wholeWindows,
        boolean wholeUnits,
        boolean deletes,
        double maxDeletedShare,
        long maxRejected,
        int retentionDays,
        long fileRows,
        boolean upkeep,
        boolean allOrNone,
        String metastoreName)
        implements Serializable {
    static final String NO_BACKFILL = "a snapshot is read whole by every run, so it has nothing to backfill, and a"
            + " part of it would replace all of it. Run the job as it is, or give it primary keys.";

    public record TimeField(FieldPath path, TimeFormat format) implements Serializable {
        public @Nullable Long of(Map<String, Object> record) {
            return format.read(path.in(record));
        }
    }

    private enum Kind {
        SNAPSHOT_ONLY,
        SNAPSHOT_APPEND,
        APPEND_ONLY
    }

    /** Whether time that is read again has its earlier rows removed, other than by their keys. */
    public boolean replacesByWindow() {
        return wholeWindows || deletes || (keys.isEmpty() && (timeField != null || wholeUnits));
    }

    /** Whether what is read again is appended a second time. */
    public boolean doubles() {
        return !snapshot && keys.isEmpty() && !replacesByWindow();
    }

    /** Whether a row that is read again is matched to its earlier self by key. A window's sums never are. */
    public boolean matchesByKey() {
        return !keys.isEmpty() && !wholeWindows;
    }

    /** The parts of a record's key; null if the job has no keys, or every part is null. */
    public @Nullable List<@Nullable Object> keyOf(Map<String, Object> record) {
        List<@Nullable Object> parts = new ArrayList<>(keys.size());
        boolean any = false;
        for (FieldPath key : keys) {
            Object part = key.in(record);
            parts.add(part);
            any |= part != null;
        }
        return any ? parts : null;
    }

    static Table read(Settings settings, ZoneId zone, boolean timed, JobKind source) {
        // An egress's keys and time field are its payload's. Its table is a log of responses.
        boolean log = source == JobKind.EGRESS;
        List<FieldPath> keys = log ? List.of() : paths(settings.get(Key.PRIMARY_KEYS));
        Setting type = settings.get(Key.TABLE_TYPE);
        Kind kind = type.choice(
                !keys.isEmpty() || source.readsFiles()
                        ? Kind.SNAPSHOT_APPEND
                        : timed || log ? Kind.APPEND_ONLY : Kind.SNAPSHOT_ONLY);
        if (kind == Kind.APPEND_ONLY && !keys.isEmpty()) {
            type.warn("the job has primary keys, so rows are merged by key as for SNAPSHOT_APPEND. Remove"
                    + " extract.primary.key.fields to keep every version of a row.");
        }
        boolean snapshot = settings.get(Key.IS_FULL).flag(false) || kind == Kind.SNAPSHOT_ONLY;
        TimeField timeField = log ? null : timeField(settings.get(Key.TIME_FIELD), zone);
        boolean deletes = settings.get(Key.DELETES).flag(false);
        if (deletes && timeField == null && !source.readsFiles()) {
            settings.get(Key.DELETES)
                    .fault("needs sw.time.field, to know which rows belong to a window. Name the field that the"
                            + " request's bounds filter on.");
        }
        List<FieldPath> order = paths(settings.get(Key.DELTA_FIELDS));
        boolean allOrNone = settings.get(Key.COMMIT_POLICY)
                .word("full", "full", "successful", "partial")
                .equals("full");
        return new Table(
                snapshot,
                keys,
                order.isEmpty() ? List.of(new FieldPath(MetadataColumns.EXTRACTED)) : order,
                timeField,
                settings.get(Key.WINDOW_WHOLE).flag(false),
                source.readsFiles() && kind != Kind.APPEND_ONLY,
                deletes,
                settings.get(Key.DELETES_MAX_SHARE).number(0.5, 0, 1),
                settings.get(Key.MAX_REJECTED).whole(0, 0, Long.MAX_VALUE),
                (int) settings.get(Key.RETENTION).whole(30, 1, 36_500),
                settings.get(Key.FILE_ROWS).whole(0, 100, 1_000_000_000),
                settings.get(Key.UPKEEP).flag(true),
                allOrNone || snapshot,
                metastoreName(settings.get(Key.METASTORE_TABLE)));
    }

    private static String metastoreName(Setting name) {
        if (name.isSet() && !name.text("").matches("[\\w-]+(\\.[\\w-]+){0,2}")) {
            name.fault("is not a table's name. Write it as [CATALOG.][SCHEMA.]TABLE, in letters, digits and '_'.");
        }
        return name.text("");
    }

    static List<FieldPath> paths(Setting names) {
        return names.names().stream().map(FieldPath::new).toList();
    }

    static @Nullable TimeField timeField(Setting field, ZoneId zone) {
        if (!field.value().isObject()) {
            FieldPath path = field.path();
            return path == null ? null : new TimeField(path, new TimeFormat(TimeFormat.Kind.ANY, "", zone));
        }
        field.only("name", "format", "timezone");
        return new TimeField(
                new FieldPath(field.get("name").required("Name the record's field.")),
                TimeFormat.read(field.get("format"), field.get("timezone").zone(zone)));
    }
}
