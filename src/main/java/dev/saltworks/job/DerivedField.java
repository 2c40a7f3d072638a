package dev.saltworks.job;

import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Type;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    Optional<Type> type() {
        return switch (kind) {
            case EPOC, INT, INTEGER, LONG -> Optional.of(Type.Scalar.LONG);
            case REGEXP, STRING -> Optional.of(Type.Scalar.STRING);
            case BOOLEAN -> Optional.of(Type.Scalar.BOOLEAN);
            case NUMBER -> Optional.empty();
        };
    }

    static List<DerivedField> read(Setting fields, ZoneId jobZone, Set<String> variables, boolean complete) {
        List<DerivedField> derived = new ArrayList<>();
        for (Setting field : fields.items()) {
            String name = field.only("name", "formula").get("name").required("Name the new column.");
            Setting formula = field.get("formula").only("type", "source", "value", "format", "timezone");
            Kind kind = formula.get("type").choice(Kind.STRING);
            ZoneId zone = formula.get("timezone").zone(jobZone);
            Origin origin = origin(formula, zone);
            if (origin instanceof FromText text && complete) {
                text.text().variables().stream()
                        .filter(variable -> !variables.contains(variable))
                        .forEach(variable -> formula.fault(Variables.undefined(variable, variables)));
            }
            Setting format = formula.get("format");
            if (kind == Kind.REGEXP) {
                format.required("Give the regular expression.");
            }
            TimeFormat time = kind == Kind.EPOC && format.isSet()
                    ? TimeFormat.read(format, zone)
                    : new TimeFormat(TimeFormat.Kind.MILLIS, "", zone);
            if (!MetadataColumns.ALL.contains(name)) {
                derived.add(new DerivedField(name, kind, origin, time, kind == Kind.REGEXP ? format.regex() : null));
            } else if (!name.equals(MetadataColumns.EXTRACTED) || !origin.equals(new FromClock(null))) {
                field.fault("Saltworks fills " + name + " itself. Give the field another name.");
            }
        }
        return List.copyOf(derived);
    }

    private static Origin origin(Setting formula, ZoneId zone) {
        if (formula.value().has("value") && !formula.get("source").isSet()) {
            return new FromText(new Template(formula.value().get("value").text()));
        }
        String source =
                formula.get("source").required("Give a field's path, a {{variable}}, CURRENTDATE, or a \"value\".");
        if (source.equalsIgnoreCase("CURRENTDATE")) {
            return new FromClock(null);
        }
        if (source.matches("P\\d+D.*") && new Bound(source, zone).fault().isEmpty()) {
            return new FromClock(new Bound(source, zone));
        }
        return source.contains("{{") ? new FromText(new Template(source)) : new FromField(new FieldPath(source));
    }
}
