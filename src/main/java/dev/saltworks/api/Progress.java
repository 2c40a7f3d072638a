package dev.saltworks.api;

import java.util.List;
import java.util.stream.Collectors;

/** Tells a person how a run is going. Both methods may be called from any thread. */
public interface Progress {
    /** Something that happened, on a line of its own. */
    void event(String line);

    /** How things stand now. It replaces the previous status, which an empty one clears, and may be dropped. */
    void status(String line);

    /** As {@link #status(String)}, with a line for each part of the work. Where only one line can be shown, they follow it there. */
    default void status(String line, List<String> parts) {
        status(line
                + parts.stream()
                        .map(part -> "; " + part.replaceAll(" {2,}", ": "))
                        .collect(Collectors.joining()));
    }
}
