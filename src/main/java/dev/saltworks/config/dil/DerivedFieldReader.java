package dev.saltworks.config.dil;

import dev.saltworks.config.TimeReader;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.spec.Bound;
import dev.saltworks.spec.DerivedField;
import dev.saltworks.spec.TimeFormat;
import dev.saltworks.template.Template;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads {@code ms.derived.fields}. */
final class DerivedFieldReader {

    private DerivedFieldReader() {}

    static List<DerivedField> read(ConfigValue fields, ZoneId jobZone, Set<String> variables, boolean complete) {
        List<DerivedField> derived = new ArrayList<>();
        for (ConfigValue field : fields.items()) {
            String name = field.only("name", "formula").get("name").required("Name the new column.");
            ConfigValue formula = field.get("formula").only("type", "source", "value", "format", "timezone");
            DerivedField.Kind kind = formula.get("type").choice(DerivedField.Kind.STRING);
            ZoneId zone = formula.get("timezone").zone(jobZone);
            DerivedField.Origin origin = origin(formula, zone);
            if (origin instanceof DerivedField.FromText text && complete) {
                VariableUsage.requireDefined(formula, text.text(), variables);
            }
            ConfigValue format = formula.get("format");
            if (kind == DerivedField.Kind.REGEXP) {
                format.required("Give the regular expression.");
            }
            TimeFormat time = kind == DerivedField.Kind.EPOC && format.isSet()
                    ? TimeReader.format(format, zone)
                    : new TimeFormat(TimeFormat.Kind.MILLIS, "", zone);
            if (!MetadataColumns.ALL.contains(name)) {
                derived.add(new DerivedField(
                        name, kind, origin, time, kind == DerivedField.Kind.REGEXP ? format.regex() : null));
            } else if (!name.equals(MetadataColumns.EXTRACTED) || !origin.equals(new DerivedField.FromClock(null))) {
                field.fault("Saltworks fills " + name + " itself. Give the field another name.");
            }
        }
        return List.copyOf(derived);
    }

    private static DerivedField.Origin origin(ConfigValue formula, ZoneId zone) {
        if (formula.value().has("value") && !formula.get("source").isSet()) {
            return new DerivedField.FromText(
                    Template.ofVariables(formula.value().get("value").text()));
        }
        String source =
                formula.get("source").required("Give a field's path, a {{variable}}, CURRENTDATE, or a \"value\".");
        if (source.equalsIgnoreCase("CURRENTDATE")) {
            return new DerivedField.FromClock(null);
        }
        Optional<Bound> ago =
                source.matches("P\\d+D.*") ? TimeReader.bound(source, zone, notATime -> {}) : Optional.empty();
        if (ago.isPresent()) {
            return new DerivedField.FromClock(ago.get());
        }
        return source.contains("{{")
                ? new DerivedField.FromText(Template.ofVariables(source))
                : new DerivedField.FromField(new FieldPath(source));
    }
}
