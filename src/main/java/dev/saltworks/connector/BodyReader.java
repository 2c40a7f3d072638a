package dev.saltworks.connector;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.RefusedException;
import dev.saltworks.format.Body;
import dev.saltworks.format.BodyDecoder;
import dev.saltworks.format.ContainerFormat;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.format.GzipMembers;
import dev.saltworks.format.Overflow;
import dev.saltworks.format.Pgp;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Decoding;
import dev.saltworks.spec.DumpSpec;
import dev.saltworks.state.WorkUnit;
import dev.saltworks.store.StoragePath;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a response's or a file's bytes into records or, with a {@link DumpSpec}, into a saved file and one record that
 * describes it.
 *
 * @param folder where files are saved; null if nothing may be written
 */
public record BodyReader(
        Decoding decoding,
        ExpectedColumns expected,
        @Nullable StoragePath folder,
        Overflow.Factory overflows) implements Serializable {
    private static final int HEAD_BYTES = 64;

    /** A copy that writes no files, for a preview. */
    public BodyReader dry() {
        return new BodyReader(decoding, expected, null, overflows);
    }

    public BodyReader overflowingTo(Overflow.Factory other) {
        return new BodyReader(decoding, expected, folder, other);
    }

    /** Reads to the end, as {@link BodyDecoder#read} does. */
    public Body read(InputStream in, String contentType, String name, RequestVariables variables) throws IOException {
        DumpSpec dump = decoding.dump();
        return dump == null
                ? BodyDecoder.read(in, contentType, name, decoding, expected, overflows)
                : save(in, dump, target(dump, variables));
    }

    /** Two work units that are saved under one name would overwrite each other. */
    public void requireDistinctNames(Stream<RequestVariables> all) {
        DumpSpec dump = decoding.dump();
        Map<String, WorkUnit> taken = new HashMap<>();
        (dump == null ? Stream.<RequestVariables>of() : all).forEach(variables -> {
            String name = name(requireNonNull(dump), variables);
            WorkUnit other = taken.put(name, variables.work());
            if (other != null) {
                throw new RefusedException(Setting.DUMP_NAME + ": " + other + " and " + variables.work()
                        + " would both land as " + name + ". Put a variable into the name that tells them apart.");
            }
        });
    }

    private String name(DumpSpec dump, RequestVariables variables) {
        if (dump.name() != null) {
            return variables.render(dump.name()).replaceFirst("^/+", "");
        }
        String original = requireNonNull(variables.work().version()).locator();
        String decrypted = decoding.pgp() == null ? original : ContainerFormat.PGP.unwrapped(original);
        return dump.gunzips() ? ContainerFormat.GZIP.unwrapped(decrypted) : decrypted;
    }

    private String target(DumpSpec dump, RequestVariables variables) {
        String name = name(dump, variables);
        if (Stream.of(name.split("/", -1)).anyMatch(step -> step.matches("\\.{0,2}") || step.contains("\0"))) {
            throw new FailedException(Setting.DUMP_NAME + ": \"" + name + "\" is no name of a file within "
                    + Setting.DUMP_FOLDER + ". Remove the unit that gives it.");
        }
        return name;
    }

    private Body save(InputStream in, DumpSpec dump, String name) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        AtomicLong bytes = new AtomicLong();
        StoragePath.Content content = out ->
                unwrap(in, dump, decrypted -> bytes.set(decrypted.transferTo(new DigestOutputStream(out, digest))));
        try {
            if (folder == null) {
                content.writeTo(OutputStream.nullOutputStream());
            } else {
                folder.child(name).write(content, dump.permission());
            }
        } catch (UncheckedIOException e) {
            throw new FailedException(Setting.DUMP_FOLDER + ": " + name + " cannot be written in " + folder + " ("
                    + e.getCause() + "). Check the permissions and the space there.");
        }
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("path", folder == null ? name : folder.child(name).toString());
        record.put("bytes", bytes.get());
        record.put("sha256", HexFormat.of().formatHex(digest.digest()));
        return Body.of(record);
    }

    /** Decrypts and gunzips only if the job's preprocessors ask for it. */
    private void unwrap(InputStream raw, DumpSpec dump, IOConsumer<InputStream> reader) throws IOException {
        IOConsumer<InputStream> unzipping = decrypted -> {
            BufferedInputStream in = new BufferedInputStream(decrypted);
            reader.accept(dump.gunzips() && containerFormat(in) == ContainerFormat.GZIP ? new GzipMembers(in) : in);
        };
        BufferedInputStream in = new BufferedInputStream(raw);
        if (decoding.pgp() != null && containerFormat(in) == ContainerFormat.PGP) {
            Pgp.decrypt(in, decoding.pgp(), unzipping);
        } else {
            unzipping.accept(in);
        }
    }

    private static ContainerFormat containerFormat(BufferedInputStream in) throws IOException {
        in.mark(HEAD_BYTES);
        byte[] head = in.readNBytes(HEAD_BYTES);
        in.reset();
        return ContainerFormat.of(head);
    }
}
