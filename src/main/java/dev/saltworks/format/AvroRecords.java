package dev.saltworks.format;

import dev.saltworks.schema.Values;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidAvroMagicException;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file, keeping its decimals, dates and timestamps. */
final class AvroRecords {
    private AvroRecords() {}

    static void read(InputStream body, Consumer<@Nullable Object> rows) throws IOException {
        try {
            BufferedInputStream buffered = new BufferedInputStream(body);
            byte[] sync = syncMarker(buffered);
            TailStream in = new TailStream(buffered, DataFileConstants.SYNC_SIZE);
            DataFileStream<Object> file = new DataFileStream<>(in, new GenericDatumReader<>());
            while (file.hasNext()) {
                rows.accept(plain(file.next(), file.getSchema(), 0));
            }
            // Avro's reader takes an end inside a block for the end of the file.
            if (!Arrays.equals(in.last(), sync)) {
                throw new MalformedBodyException("its Avro stops inside a block");
            }
        } catch (AvroRuntimeException | EOFException | InvalidAvroMagicException e) {
            throw new MalformedBodyException("it is not whole, valid Avro (" + e.getMessage() + ")");
        }
    }

    private static byte[] syncMarker(BufferedInputStream in) throws IOException {
        in.mark(BodySizeLimiter.RECORD_MEGABYTES << 20);
        if (!Arrays.equals(in.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
            throw new MalformedBodyException("it is not an Avro container file");
        }
        BinaryDecoder header = DecoderFactory.get().directBinaryDecoder(in, null);
        for (long entries = header.readMapStart(); entries > 0; entries = header.mapNext()) {
            for (long i = 0; i < 2 * entries; i++) {
                in.skipNBytes(header.readLong());
            }
        }
        byte[] sync = in.readNBytes(DataFileConstants.SYNC_SIZE);
        in.reset();
        in.mark(0);
        return sync;
    }

    private static @Nullable Object plain(@Nullable Object value, Schema schema, int depth) {
        BodySizeLimiter.requireShallow(depth);
        if (value == null) {
            return null;
        }
        return switch (schema.getType()) {
            case UNION -> plain(value, schema.getTypes().get(GenericData.get().resolveUnion(schema, value)), depth);
            case RECORD -> {
                Map<String, Object> members = new LinkedHashMap<>();
                schema.getFields()
                        .forEach(field -> members.put(
                                field.name(),
                                plain(((IndexedRecord) value).get(field.pos()), field.schema(), depth + 1)));
                yield members;
            }
            case MAP -> {
                Map<String, Object> members = new TreeMap<>();
                ((Map<?, ?>) value)
                        .forEach((key, member) ->
                                members.put(key.toString(), plain(member, schema.getValueType(), depth + 1)));
                yield members;
            }
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(item -> plain(item, schema.getElementType(), depth + 1))
                                .toList();
            case BYTES, FIXED -> bytes(value, schema);
            case INT, LONG -> whole(((Number) value).longValue(), schema);
            case FLOAT -> Values.ofDouble(Double.parseDouble(value.toString()));
            case DOUBLE -> Values.ofDouble((Double) value);
            case BOOLEAN -> value;
            case STRING, ENUM, NULL -> value.toString();
        };
    }

    private static Object bytes(Object value, Schema schema) {
        ByteBuffer buffer = value instanceof GenericFixed fixed ? ByteBuffer.wrap(fixed.bytes()) : (ByteBuffer) value;
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
                : bytes;
    }

    private static Object whole(long number, Schema schema) {
        return switch (schema.getLogicalType() == null
                ? ""
                : schema.getLogicalType().getName()) {
            case "date" -> LocalDate.ofEpochDay(number);
            case "timestamp-millis" -> Instant.ofEpochMilli(number);
            case "timestamp-micros" -> Instant.EPOCH.plus(number, ChronoUnit.MICROS);
            default -> number;
        };
    }
}
