package dev.saltworks.input;

import java.util.Optional;

/** Where {@code ${env:NAME}}, {@code ${file:URI}} and {@code ${conf:KEY}} are looked up, and the files of keys. */
public interface SecretResolver {
    Optional<String> environment(String name);

    Optional<byte[]> file(String uri);

    Optional<String> sparkSetting(String key);
}
