package dev.saltworks.format;

import dev.saltworks.schema.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body that parsed to its end.
 *
 * @param envelope the whole document, in which a long list of records keeps only its first and last ones; null unless
 *     it is JSON or XML
 * @param hasData false if the data field is absent or null
 * @param types by column, where the source knows them
 * @param csv null unless it is CSV
 */
public record Body(
        RecordBuffer records,
        @Nullable Object envelope,
        boolean hasData,
        Map<String, Type> types,
        @Nullable Csv csv,
        List<String> warnings)
        implements AutoCloseable {
    /** The field in which a record that is an object's member gets that member's name. */
    public static final String MEMBER_NAME = "_key";

    /**
     * What a CSV had beside its records.
     *
     * @param header empty if it has none
     * @param spaced whether a space followed each separator
     * @param footer the remarks that were left out; may be empty
     * @param firstShortLine the first line with fewer cells than the header; 0 if there is none
     */
    public record Csv(List<String> header, boolean spaced, String footer, long firstShortLine) {}

    /** Rows whose source knows their columns' types. */
    public static Body typed(RecordBuffer records, Map<String, Type> types) {
        return new Body(records, null, true, types, null, List.of());
    }

    public static Body of(Map<String, Object> record) {
        Body body = empty();
        body.records.add(record);
        return body;
    }

    public static Body empty() {
        return typed(RecordBuffer.empty(), Map.of());
    }

    @Override
    public void close() {
        records.close();
    }
}
