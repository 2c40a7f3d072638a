package dev.saltworks.api;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plain values to JSON text and back. */
final class JsonText {
    /** Past this many zeros, a number is written with an exponent. */
    private static final int MAX_ZEROS = 40;

    private JsonText() {}

    static @Nullable Object read(String text) {
        try (JsonReader in = new JsonReader(new StringReader(text))) {
            in.setStrictness(Strictness.STRICT);
            Object value = read(in);
            if (in.peek() != JsonToken.END_DOCUMENT) {
                throw new MalformedJsonException("More text follows the value");
            }
            return value;
        } catch (IOException | NumberFormatException e) {
            String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new IllegalArgumentException(
                    reason.replaceFirst("^Use JsonReader.* malformed JSON", "Unexpected text")
                            .replaceFirst(" path \\$.*", ""),
                    e);
        }
    }

    private static @Nullable Object read(JsonReader in) throws IOException {
        switch (in.peek()) {
            case BEGIN_OBJECT -> {
                Map<String, Object> members = new LinkedHashMap<>();
                in.beginObject();
                while (in.hasNext()) {
                    String name = in.nextName();
                    if (members.containsKey(name)) {
                        throw new MalformedJsonException("The name \"" + name + "\" stands twice in one object");
                    }
                    members.put(name, read(in));
                }
                in.endObject();
                return Collections.unmodifiableMap(members);
            }
            case BEGIN_ARRAY -> {
                List<Object> items = new ArrayList<>();
                in.beginArray();
                while (in.hasNext()) {
                    items.add(read(in));
                }
                in.endArray();
                return Collections.unmodifiableList(items);
            }
            case NUMBER -> {
                return number(in.nextString());
            }
            case BOOLEAN -> {
                return in.nextBoolean();
            }
            case NULL -> {
                in.nextNull();
                return null;
            }
            default -> {
                return in.nextString();
            }
        }
    }

    static Number number(String digits) {
        BigDecimal number = new BigDecimal(digits);
        return number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE
                ? (Number) number.longValue()
                : number;
    }

    static String write(@Nullable Object value, String indent) {
        StringWriter text = new StringWriter();
        try (JsonWriter out = new JsonWriter(text)) {
            out.setIndent(indent);
            write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonWriter out) throws IOException {
        if (value instanceof Map<?, ?> members) {
            out.beginObject();
            for (Map.Entry<?, ?> member : members.entrySet()) {
                write(member.getValue(), out.name((String) member.getKey()));
            }
            out.endObject();
        } else if (value instanceof List<?> items) {
            out.beginArray();
            for (Object item : items) {
                write(item, out);
            }
            out.endArray();
        } else if (value instanceof String text) {
            out.value(text);
        } else if (value instanceof BigDecimal number && Math.abs(number.scale()) <= MAX_ZEROS) {
            out.jsonValue(number.toPlainString());
        } else {
            out.jsonValue(String.valueOf(value));
        }
    }
}
