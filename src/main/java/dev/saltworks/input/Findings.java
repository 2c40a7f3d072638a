package dev.saltworks.input;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The faults and warnings of one input, gathered so that they are reported together. */
public final class Findings {
    private final String prefix;
    private final Set<String> faults = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    public Findings() {
        this("");
    }

    Findings(String prefix) {
        this.prefix = prefix;
    }

    /** The place may be empty. */
    public void fault(String place, String text) {
        faults.add(message(place, text));
    }

    public void warn(String place, String text) {
        warnings.add(message(place, text));
    }

    private String message(String place, String text) {
        return prefix + (place.isEmpty() ? "" : place + ": ") + text;
    }

    public List<String> faults() {
        return List.copyOf(faults);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }
}
