package dev.saltworks.spec;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The variables of a stream's requests, statement or path.
 *
 * @param defined the named values, which may use each other
 * @param implicit the parameters and unit variables that no template refers to, and that therefore go into the query or
 *     body
 * @param sent every parameter that reaches the server in some way, those within groups too
 * @param inclusiveEnd whether {@code high} is the last tick inside the window
 * @param fullFirstRun whether a first run uses a parameter's value for first runs
 */
public record ParameterSpec(
        List<Parameter> defined,
        List<String> implicit,
        List<Parameter> sent,
        @Nullable IdRange idRange,
        boolean inclusiveEnd,
        boolean fullFirstRun)
        implements Serializable {

    /** The ids from {@code from} up to but not including {@code to}, and the variables that send a part of them. */
    public record IdRange(String low, String high, long from, long to) implements Serializable {}

    public List<Parameter.Watermark> bounds() {
        return sent.stream()
                .filter(Parameter.Watermark.class::isInstance)
                .map(Parameter.Watermark.class::cast)
                .toList();
    }

    public boolean sendsBothBounds() {
        return bounds().stream().map(Parameter.Watermark::high).distinct().count() == 2;
    }

    public boolean sends(Parameter.Role role) {
        return sent.stream().anyMatch(parameter -> parameter instanceof Parameter.Paged paged && paged.role() == role);
    }
}
