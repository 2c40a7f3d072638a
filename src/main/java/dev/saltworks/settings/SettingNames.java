package dev.saltworks.settings;

import dev.saltworks.api.Json;
import java.io.Serializable;

/** The name of each {@link Setting} in one job file format. */
@FunctionalInterface
public interface SettingNames extends Serializable {
    String of(Setting setting);

    /** Replaces each setting's placeholder in the message with its name. */
    default String spell(String message) {
        return Setting.replaceIn(message, this::of);
    }

    default Json spell(Json messages) {
        return messages.mapText(this::spell);
    }
}
