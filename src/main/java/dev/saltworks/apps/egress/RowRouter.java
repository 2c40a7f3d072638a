package dev.saltworks.apps.egress;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.EgressSpec;
import dev.saltworks.spec.Parameter;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.state.WorkUnit;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/**
 * Assigns each row at one payload path to its work unit, and computes the hashes that identify it in later runs.
 *
 * @param columns the unit variables that are not in the path, each with its value if it has only one
 * @param work the work units by the values of those variables, and then by the window's start
 */
record RowRouter(
        EgressSpec egress,
        String path,
        Map<String, String> columns,
        boolean byTime,
        Map<List<String>, TreeMap<Long, WorkUnit>> work)
        implements Serializable {
    /** {@code place} is one of the constants below. {@code id} hashes a row's key, and {@code digest} its content. */
    static final String COLUMNS =
            "place STRING, unit STRING, low BIGINT, high BIGINT, time BIGINT, id STRING, digest STRING, json STRING, keyed BOOLEAN";

    static final String INSIDE = "inside";
    static final String OUTSIDE = "outside";

    /** The row lacks its unit field, its time field, or all the fields to be sent. */
    static final String UNPLACED = "unplaced";

    static RowRouter of(StreamSpec spec, EgressSpec egress, String path, List<WorkUnit> units) {
        Map<String, String> columns = new TreeMap<>();
        units.forEach(each -> each.unit()
                .values()
                .forEach((name, value) -> columns.merge(name, value, (one, other) -> one.equals(other) ? one : "")));
        columns.keySet().removeAll(egress.path().variables());
        Map<List<String>, TreeMap<Long, WorkUnit>> work = new HashMap<>();
        units.forEach(each -> work.computeIfAbsent(
                        columns.keySet().stream().map(each.unit().values()::get).toList(), values -> new TreeMap<>())
                .put(each.interval().low(), each));
        boolean several = work.values().stream().anyMatch(windows -> windows.size() > 1);
        if (several && egress.timeField() == null) {
            throw new RefusedException(
                    Setting.TIME_FIELD
                            + ": is missing, so the payload's rows cannot be sorted into windows. Name their time, or put a window's bound into the payload's path.");
        }
        boolean pathIsTimed = spec.parameters().defined().stream()
                .anyMatch(each -> each instanceof Parameter.Watermark
                        && egress.path().variables().contains(each.name()));
        boolean timed =
                egress.timeField() != null && spec.planSpec().watermarks().timed();
        return new RowRouter(egress, path, columns, several || (timed && !pathIsTimed), work);
    }

    /** The columns in {@code texts} are sent as text. The hashes ignore that, so that they depend on no other row. */
    Row route(Map<String, Object> record, Set<String> texts) {
        List<String> values = columns.entrySet().stream()
                .map(column -> {
                    FieldPath field = new FieldPath(column.getKey());
                    return field.isIn(record)
                            ? Json.of(field.in(record)).text("").strip()
                            : column.getValue();
                })
                .toList();
        Long time = egress.timeField() == null ? null : egress.timeField().of(record);
        if (!egress.filters().entrySet().stream()
                .allMatch(filter -> passes(new FieldPath(filter.getKey()).in(record), filter.getValue()))) {
            return skipped(OUTSIDE);
        }
        Map<String, Object> sent = sent(record);
        if (values.contains("") || (byTime && time == null) || sent.isEmpty()) {
            return skipped(UNPLACED);
        }
        TreeMap<Long, WorkUnit> windows = work.getOrDefault(values, new TreeMap<>());
        Map.Entry<Long, WorkUnit> window = byTime ? windows.floorEntry(time) : windows.firstEntry();
        if (window == null || (byTime && !window.getValue().interval().contains(requireNonNull(time)))) {
            return skipped(OUTSIDE);
        }
        WorkUnit unit = window.getValue();
        String content = Json.of(canonical(sent)).toString();
        List<@Nullable Object> key =
                egress.keys().stream().map(part -> canonical(part.in(record))).toList();
        boolean keyed = key.stream().anyMatch(Objects::nonNull);
        texts.forEach(name -> sent.computeIfPresent(name, (same, cell) -> Values.text(cell)));
        String identity =
                keyed ? Json.of(key).toString() : (egress.path().variables().isEmpty() ? "" : path) + content;
        return RowFactory.create(
                INSIDE,
                unit.unit().key(),
                unit.interval().low(),
                unit.interval().high(),
                time,
                hash(unit.unit().key() + identity, 15),
                hash(content, 9),
                Json.of(sent).toString(),
                keyed);
    }

    private static boolean passes(@Nullable Object value, Pattern filter) {
        return value != null && filter.matcher(Values.text(value).strip()).matches();
    }

    private static Row skipped(String place) {
        return RowFactory.create(place, null, null, null, null, null, null, null, null);
    }

    private Map<String, Object> sent(Map<String, Object> record) {
        Map<String, Object> sent = new LinkedHashMap<>();
        if (egress.fields().isEmpty()) {
            sent.putAll(record);
            sent.keySet().removeAll(MetadataColumns.ALL);
        }
        egress.fields().stream()
                .map(FieldPath::new)
                .filter(field -> field.isIn(record))
                .forEach(field -> sent.put(field.text(), field.in(record)));
        return sent;
    }

    /** Normalizes a value, so that its hash ignores column order, the scale of numbers, and null columns. */
    private static @Nullable Object canonical(@Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            Map<String, Object> sorted = new TreeMap<>();
            members.forEach((name, member) -> sorted.computeIfAbsent((String) name, absent -> canonical(member)));
            return sorted;
        }
        if (value instanceof List<?> items) {
            return items.stream().map(RowRouter::canonical).toList();
        }
        return value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
    }

    private static String hash(String text, int bytes) {
        return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(DigestUtils.sha256(text), bytes));
    }
}
