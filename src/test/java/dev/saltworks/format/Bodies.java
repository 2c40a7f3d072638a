package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Jobs;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPOutputStream;

/** Decodes bodies for tests. */
final class Bodies {
    private Bodies() {}

    static Body read(byte[] bytes, String contentType, String properties) throws IOException {
        return BodyDecoder.read(
                new ByteArrayInputStream(bytes),
                contentType,
                "items",
                Jobs.of(properties).decoding(),
                new ExpectedColumns(
                        Set.copyOf(Jobs.of(properties).decoding().csv().keys()), Set.of()));
    }

    static Json records(byte[] bytes, String contentType, String properties) throws IOException {
        List<Object> records = new ArrayList<>();
        try (Body body = read(bytes, contentType, properties)) {
            body.records().drain(Long.MAX_VALUE, records::add);
        }
        return Json.of(records);
    }

    static Json records(String text, String contentType, String properties) throws IOException {
        return records(text.getBytes(UTF_8), contentType, properties);
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
