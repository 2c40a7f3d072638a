package dev.saltworks.settings;

import dev.saltworks.api.Json;
import java.io.Serializable;

/** What one kind of file calls each {@link Setting}. */
@FunctionalInterface
public interface SettingNames extends Serializable {
    String of(Setting setting);

    /** The message with each setting under its name. */
    default String spell(String message) {
        return Setting.replaceIn(message, this::of);
    }

    default Json spell(Json messages) {
        return messages.mapText(this::spell);
    }
}
