package dev.saltworks.connector.http;

import dev.saltworks.api.Json;
import dev.saltworks.schema.Type;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What became of one batch of an egress: a row of its asset.
 *
 * @param failed the rows that were not acknowledged, or that the response names as failed
 * @param unanswered the tries that may have arrived without an answer
 */
public record Receipt(String batch, Outcome outcome, long rows, long failed, long unanswered, String error)
        implements Serializable {
    public static final String BATCH = "batch";
    public static final String OUTCOME = "outcome";

    /** The column with a fingerprint of each row that was sent. */
    public static final String MARKS = "rowMarks";

    static final Map<String, Type> TYPES = types();

    public enum Outcome {
        ACKNOWLEDGED,
        REJECTED,
        /** It may have arrived. */
        UNKNOWN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static Map<String, Type> types() {
        Map<String, Type> types = new LinkedHashMap<>();
        Stream.of(BATCH, OUTCOME).forEach(name -> types.put(name, Type.Scalar.STRING));
        Stream.of("status", "rowCount", "failedRows", "unansweredTries")
                .forEach(name -> types.put(name, Type.Scalar.LONG));
        Stream.of("error", "responseText").forEach(name -> types.put(name, Type.Scalar.STRING));
        types.put(MARKS, new Type.Array(Type.Scalar.STRING));
        return Collections.unmodifiableMap(types);
    }

    /** The response is kept as its records or, if it has none, as the start of its text. */
    Map<String, Object> record(Optional<Reply> reply, List<Map<String, Object>> response, List<Json> rowFingerprints) {
        Map<String, Object> record = new LinkedHashMap<>();
        record.put(BATCH, batch);
        record.put(OUTCOME, outcome.toString());
        record.put("status", reply.map(last -> (long) last.status()).orElse(null));
        record.put("rowCount", rows);
        record.put("failedRows", failed);
        record.put("unansweredTries", unanswered);
        record.put("error", error.isEmpty() ? null : error);
        record.put(
                "responseText",
                reply.filter(last -> response.isEmpty() && !last.text().isBlank())
                        .map(last -> last.secrets().redact(last.text()))
                        .orElse(null));
        record.put(MARKS, rowFingerprints.stream().map(Json::text).toList());
        record.put("response", response);
        return record;
    }

    public static Receipt of(Map<String, Object> record) {
        Function<String, Json> member = name -> Json.of(record.get(name));
        return new Receipt(
                member.apply(BATCH).text(),
                Outcome.valueOf(member.apply(OUTCOME).text().toUpperCase(Locale.ROOT)),
                member.apply("rowCount").number(0),
                member.apply("failedRows").number(0),
                member.apply("unansweredTries").number(0),
                member.apply("error").text(""));
    }
}
