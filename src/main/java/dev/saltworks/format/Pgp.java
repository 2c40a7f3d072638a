package dev.saltworks.format;

import dev.saltworks.api.FailedException;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.PgpSpec;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.bouncycastle.openpgp.PGPCompressedData;
import org.bouncycastle.openpgp.PGPEncryptedData;
import org.bouncycastle.openpgp.PGPEncryptedDataList;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPLiteralData;
import org.bouncycastle.openpgp.PGPPBEEncryptedData;
import org.bouncycastle.openpgp.PGPPublicKeyEncryptedData;
import org.bouncycastle.openpgp.PGPSecretKey;
import org.bouncycastle.openpgp.PGPUtil;
import org.bouncycastle.openpgp.bc.BcPGPObjectFactory;
import org.bouncycastle.openpgp.bc.BcPGPSecretKeyRingCollection;
import org.bouncycastle.openpgp.operator.bc.BcPBEDataDecryptorFactory;
import org.bouncycastle.openpgp.operator.bc.BcPBESecretKeyDecryptorBuilder;
import org.bouncycastle.openpgp.operator.bc.BcPGPDigestCalculatorProvider;
import org.bouncycastle.openpgp.operator.bc.BcPublicKeyDataDecryptorFactory;

/** Decrypts a PGP message as it streams by. Signatures are passed over. */
public final class Pgp {

    private Pgp() {}

    /**
     * Passes the clear text to the reader. The integrity check comes last, so what was read can be trusted only once
     * this method returns.
     *
     * @throws MalformedBodyException if it is damaged or has been tampered with
     * @throws FailedException if the job has no key for it
     */
    public static void decrypt(InputStream message, PgpSpec keys, IOConsumer<InputStream> reader) throws IOException {
        BcPGPObjectFactory packets = new BcPGPObjectFactory(PGPUtil.getDecoderStream(new BufferedInputStream(message)));
        try {
            Object packet = packets.nextObject();
            while (packet != null && !(packet instanceof PGPEncryptedDataList)) {
                packet = packets.nextObject();
            }
            if (packet == null) {
                throw new MalformedBodyException("it is no encrypted PGP message");
            }
            Opened opened = open((PGPEncryptedDataList) packet, keys);
            if (!opened.data().isIntegrityProtected() && !opened.data().isAEAD()) {
                throw new FailedException(
                        "The PGP message has no integrity check, so damage would not show. Ask its sender for a current cipher, such as AES.");
            }
            InputStream clear = literal(opened.packets());
            reader.accept(CloseShieldInputStream.wrap(clear));
            clear.transferTo(OutputStream.nullOutputStream());
            opened.packets().transferTo(OutputStream.nullOutputStream());
            if (opened.data().isIntegrityProtected() && !opened.data().verify()) {
                throw new MalformedBodyException("its PGP integrity check fails");
            }
            if (packets.nextObject() != null) {
                throw new MalformedBodyException("more follows its first PGP message");
            }
        } catch (PGPException | EOFException e) {
            throw new MalformedBodyException("it is not a whole PGP message (" + e.getMessage() + ")");
        }
    }

    private record Opened(PGPEncryptedData data, InputStream packets) {}

    private static Opened open(PGPEncryptedDataList recipients, PgpSpec keys) throws IOException {
        char[] password = keys.password().toCharArray();
        List<String> wanted = new ArrayList<>();
        try {
            BcPGPSecretKeyRingCollection ring = keys.keyring().isEmpty()
                    ? new BcPGPSecretKeyRingCollection(List.of())
                    : new BcPGPSecretKeyRingCollection(PGPUtil.getDecoderStream(
                            new ByteArrayInputStream(Base64.getDecoder().decode(keys.keyring()))));
            for (PGPEncryptedData recipient : recipients) {
                if (recipient instanceof PGPPublicKeyEncryptedData data) {
                    long id = data.getKeyIdentifier().getKeyId();
                    PGPSecretKey key = ring.getSecretKey(id);
                    wanted.add(HexFormat.of().withUpperCase().toHexDigits(id));
                    if (key != null) {
                        return new Opened(
                                data,
                                data.getDataStream(new BcPublicKeyDataDecryptorFactory(key.extractKeyPair(
                                        new BcPBESecretKeyDecryptorBuilder(new BcPGPDigestCalculatorProvider())
                                                .build(password)))));
                    }
                }
            }
            for (PGPEncryptedData recipient : recipients) {
                if (recipient instanceof PGPPBEEncryptedData data) {
                    return new Opened(
                            data,
                            data.getDataStream(
                                    new BcPBEDataDecryptorFactory(password, new BcPGPDigestCalculatorProvider())));
                }
            }
        } catch (PGPException e) {
            if (e.getCause() instanceof IOException broken) {
                throw broken;
            }
            throw new FailedException(Setting.PGP_KEY + ": the PGP message cannot be opened (" + e.getMessage()
                    + "). Check " + Setting.PGP_PASSWORD + ", and that " + Setting.PGP_KEY_FILE
                    + " is what \"gpg --export-secret-keys\" writes.");
        }
        throw new FailedException(Setting.PGP_KEY + ": the PGP message is for the key " + String.join(" or ", wanted)
                + ", which " + Setting.PGP_KEY_FILE + " does not hold. Export that secret key into it.");
    }

    private static InputStream literal(InputStream in) throws IOException, PGPException {
        BcPGPObjectFactory packets = new BcPGPObjectFactory(in);
        for (Object packet = packets.nextObject(); packet != null; packet = packets.nextObject()) {
            if (packet instanceof PGPCompressedData compressed) {
                packets = new BcPGPObjectFactory(compressed.getDataStream());
            } else if (packet instanceof PGPLiteralData data) {
                return data.getInputStream();
            }
        }
        throw new MalformedBodyException("its PGP message holds no data");
    }
}
