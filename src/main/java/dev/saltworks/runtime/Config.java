package dev.saltworks.runtime;

import dev.saltworks.input.Text;
import dev.saltworks.store.StoragePath;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Looks up a setting in a flag, an environment variable and {@code config/config.json}, in that order. */
public final class Config {
    private Config() {}

    public static Optional<String> find(@Nullable String flag, String name) {
        String given = flag != null ? flag : System.getenv("SALTWORKS_" + name.toUpperCase(Locale.ROOT));
        if (given != null && !given.isBlank()) {
            return Optional.of(given);
        }
        return Stream.of(".", System.getProperty("saltworks.home", "."))
                .map(folder -> StoragePath.of(folder + "/config/config.json", Configuration::new))
                .flatMap(file -> file.read().map(content -> Text.json(file.toString(), content)).stream())
                .filter(settings -> settings.has(name))
                .map(settings -> settings.get(name).text())
                .findFirst();
    }
}
