package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Spelling;
import dev.saltworks.spec.Parameter;
import dev.saltworks.spec.Template;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Follows which variables a request uses, to find the undefined, the circular and the implicit ones. */
final class VariableUsage {
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final Set<String> offered;
    private final Set<String> known = new LinkedHashSet<>();
    private final boolean complete;
    private final Set<String> used = new HashSet<>();
    private List<String> implicit = List.of();

    /**
     * Starts with nothing used.
     *
     * @param offered the variables that are sent by themselves if nothing uses them
     * @param others the variables that never are
     * @param complete false if a property could not be read, and may have defined more
     */
    VariableUsage(List<Parameter> parameters, Set<String> offered, Set<String> others, boolean complete) {
        parameters.forEach(parameter -> this.parameters.put(parameter.name(), parameter));
        this.offered = offered;
        this.complete = complete;
        known.addAll(offered);
        known.addAll(others);
    }

    void use(ConfigValue place, Set<String> names) {
        names.forEach(name -> use(place, name, List.of()));
    }

    private void use(ConfigValue place, String name, List<String> trail) {
        if (!known.contains(name) && complete) {
            place.fault(undefined(name, known));
        } else if (trail.contains(name)) {
            place.fault("{{" + name + "}} is defined by itself. Break the circle.");
        } else {
            used.add(name);
            Parameter parameter = parameters.get(name);
            if (parameter != null) {
                List<String> longer =
                        Stream.concat(trail.stream(), Stream.of(name)).toList();
                ConfigValue definition = new ConfigValue(
                        parameter instanceof Parameter.Paged
                                ? Property.SESSION_KEY.property + ".initValue"
                                : Property.PARAMETERS.property,
                        Json.NULL,
                        place.findings());
                parameter.variables().forEach(inner -> use(definition, inner, longer));
            }
        }
    }

    static void requireDefined(ConfigValue place, Template template, Set<String> known) {
        template.variables().stream()
                .filter(name -> !known.contains(name))
                .forEach(name -> place.fault(undefined(name, known)));
    }

    static String undefined(String name, Set<String> known) {
        return "{{" + name + "}} is not defined. "
                + Spelling.nearest(name, known)
                        .map(near -> "Did you mean {{" + near + "}}? If not, define it")
                        .orElse("Define it")
                + " in ms.parameters or as a unit.";
    }

    /** Marks as sent the variables that the address and the headers have left unused. */
    void sendUnused(ConfigValue place) {
        Set<String> explicit = new HashSet<>(used);
        offered.stream()
                .filter(name -> !name.startsWith("tmp") && parameters.containsKey(name))
                .forEach(name -> use(place, name, List.of()));
        parameters.values().stream()
                .filter(parameter -> used.contains(parameter.name()))
                .forEach(parameter -> explicit.addAll(parameter.variables()));
        implicit = offered.stream()
                .filter(name -> !name.startsWith("tmp") && !explicit.contains(name))
                .toList();
    }

    List<String> implicit() {
        return implicit;
    }

    boolean isUsed(String name) {
        return used.contains(name);
    }

    List<Parameter> sent() {
        return parameters.values().stream()
                .filter(parameter -> used.contains(parameter.name()))
                .flatMap(Parameter::flatten)
                .toList();
    }
}
