package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.config.SecretReferences;
import dev.saltworks.input.Findings;
import dev.saltworks.input.LooseJson;
import dev.saltworks.input.SecretResolver;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replaces {@code ${...}}. What comes from outside the job is a secret, and is never searched for references. */
final class References {
    private final Map<String, Json> properties;
    final SecretReferences outside;
    private final Findings findings;
    private final Set<String> used = new HashSet<>();

    private boolean failed;

    References(Map<String, Json> properties, SecretResolver resolver, Findings findings) {
        this.properties = properties;
        this.outside = new SecretReferences(resolver);
        this.findings = findings;
    }

    /** The value, or nothing after a fault. JSON is parsed first, so that a quote in a secret stays text. */
    Optional<Json> resolve(Property key, Json raw) {
        failed = false;
        UnaryOperator<String> replace = text -> replace(key.property, text, List.of(key.property));
        Json value;
        if (!holdsJson(key, raw)) {
            value = raw.mapText(replace);
        } else {
            try {
                value = LooseJson.parse(raw.text()).mapText(replace);
            } catch (IllegalArgumentException e) {
                value = Json.of(replace.apply(raw.text()));
            }
        }
        if (!failed && holdsJson(key, value)) {
            try {
                value = LooseJson.parse(key == Property.PARTITION ? fixPartitionColon(value.text()) : value.text());
            } catch (IllegalArgumentException e) {
                fault(key.property, "is not valid JSON. " + e.getMessage());
            }
        }
        return failed ? Optional.empty() : Optional.of(value);
    }

    private static boolean holdsJson(Property key, Json value) {
        return value.isText()
                && switch (key.form) {
                    case OBJECT, ARRAY -> !value.text().isBlank();
                    case TEXT_OR_OBJECT -> value.text().strip().startsWith("{");
                    case NAMES -> value.text().strip().startsWith("[");
                    case TEXT, NUMBER, FLAG -> false;
                };
    }

    /** DIL's own example of a composite partition has a colon for a comma: ["2020-01-01": "-"]. */
    static String fixPartitionColon(String partition) {
        return partition.replaceAll("(\\[\\s*\"\\d{4}-[^\"]*\"\\s*):", "$1,");
    }

    private String replace(String property, String text, List<String> chain) {
        return outside.replace(text, cause -> fault(property, cause), name -> lookUp(property, name, chain));
    }

    private String lookUp(String property, String name, List<String> chain) {

        Json value = properties.get(name);
        if (value == null) {
            return fault(
                    property,
                    "${" + name + "} names no property. Define it, write ${env:" + name
                            + "} for an environment variable, or $${" + name + "} for the text itself.");
        }
        if (chain.contains(name)) {
            return fault(property, "${" + name + "} leads back to itself. Break the circle.");
        }
        used.add(name);
        return replace(
                property,
                value.text(""),
                Stream.concat(chain.stream(), Stream.of(name)).toList());
    }

    private String fault(String property, String text) {
        findings.fault(property, text);
        failed = true;
        return "";
    }

    boolean used(String name) {
        return used.contains(name);
    }
}
