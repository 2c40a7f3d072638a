package dev.saltworks.spec;

import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Type;
import dev.saltworks.template.Template;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column worked out from the record, the response, a variable or the clock.
 *
 * @param time how an {@code epoc} field's source is written
 * @param regex what a field of type regexp takes from its source: the first group, or else the whole match
 */
public record DerivedField(
        String name,
        Kind kind,
        Origin origin,
        TimeFormat time,
        @Nullable Pattern regex) implements Serializable {
    public enum Kind {
        EPOC,
        REGEXP,
        STRING,
        INT,
        INTEGER,
        LONG,
        NUMBER,
        BOOLEAN
    }

    public sealed interface Origin extends Serializable {}

    /** Looked for in the record, then in the response. */
    public record FromField(FieldPath path) implements Origin {}

    /** A constant, or text with variables. */
    public record FromText(Template text) implements Origin {}

    /** The run's start, or with a bound such as P1D that long before it. */
    public record FromClock(@Nullable Bound ago) implements Origin {}

    /** The type that its column has even where nothing could be derived; none for a number, which is inferred. */
    public Optional<Type> type() {
        return switch (kind) {
            case EPOC, INT, INTEGER, LONG -> Optional.of(Type.Scalar.LONG);
            case REGEXP, STRING -> Optional.of(Type.Scalar.STRING);
            case BOOLEAN -> Optional.of(Type.Scalar.BOOLEAN);
            case NUMBER -> Optional.empty();
        };
    }
}
