package dev.saltworks.job;

import java.io.Serializable;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What opens PGP messages.
 *
 * @param keyring the secret keys' file in Base64; empty for messages that are locked by the password alone
 */
public record PgpSpec(String keyring, String password) implements Serializable {
    private static final Set<String> NAMES = Set.of("GpgDecryptProcessor", "GpgProcessor");

    static @Nullable PgpSpec read(Settings settings, SecretResolver surroundings) {
        Setting preprocessors = settings.get(Key.PREPROCESSORS);
        boolean decrypts = false;
        for (String preprocessor : preprocessors.names()) {
            String name = Decoding.simpleName(preprocessor);
            decrypts |= NAMES.contains(name);
            if (!NAMES.contains(name) && !name.equals("GunzipProcessor")) {
                preprocessors.fault(preprocessor + " is not built. Use GpgDecryptProcessor or GunzipProcessor.");
            }
        }
        Setting all = settings.get(Key.PREPROCESSOR_PARAMETERS);
        Optional<Setting> own = all.members().entrySet().stream()
                .filter(member -> NAMES.contains(Decoding.simpleName(member.getKey())))
                .map(Map.Entry::getValue)
                .findFirst();
        if (!decrypts) {
            own.ifPresent(unused ->
                    preprocessors.fault("does not list the GpgDecryptProcessor that has parameters. Add it."));
            return null;
        }
        Setting pgp = own.orElse(all.get("GpgDecryptProcessor"))
                .only("action", "keystore_path", "keystore_password", "cipher", "key_name");
        pgp.get("action").word("decrypt", "decrypt");
        if (!pgp.get("keystore_path").isSet()) {
            pgp.get("keystore_password")
                    .required("Give keystore_path, the file of the secret key, with its password if it has one.");
        }
        return new PgpSpec(
                Base64.getEncoder().encodeToString(pgp.get("keystore_path").file(surroundings)),
                pgp.get("keystore_password").value().text(""));
    }

    @Override
    public String toString() {
        return "PGP";
    }
}
