package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Spelling;
import dev.saltworks.spec.Parameter;
import dev.saltworks.template.Template;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Tracks which variables a request uses, to find the undefined, the circular and the implicit ones. */
final class VariableUsage {
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final Set<String> implicitCandidates;
    private final Set<String> known = new LinkedHashSet<>();
    private final boolean complete;
    private final Set<String> used = new HashSet<>();
    private List<String> implicit = List.of();

    /**
     * Starts with nothing used.
     *
     * @param implicitCandidates the variables that are sent implicitly if no template uses them
     * @param others the variables that are never sent implicitly
     * @param complete false if a property could not be read, and may have defined more
     */
    VariableUsage(List<Parameter> parameters, Set<String> implicitCandidates, Set<String> others, boolean complete) {
        parameters.forEach(parameter -> this.parameters.put(parameter.name(), parameter));
        this.implicitCandidates = implicitCandidates;
        this.complete = complete;
        known.addAll(implicitCandidates);
        known.addAll(others);
    }

    void use(ConfigValue setting, Set<String> names) {
        names.forEach(name -> use(setting, name, List.of()));
    }

    private void use(ConfigValue setting, String name, List<String> chain) {
        if (!known.contains(name) && complete) {
            setting.fault(undefined(name, known));
        } else if (chain.contains(name)) {
            setting.fault("{{" + name + "}} is defined by itself. Break the circle.");
        } else {
            used.add(name);
            Parameter parameter = parameters.get(name);
            if (parameter != null) {
                List<String> longer =
                        Stream.concat(chain.stream(), Stream.of(name)).toList();
                ConfigValue definition = new ConfigValue(
                        parameter instanceof Parameter.Paged
                                ? Property.SESSION_KEY.property + ".initValue"
                                : Property.PARAMETERS.property,
                        Json.NULL,
                        setting.findings());
                parameter.variables().forEach(inner -> use(definition, inner, longer));
            }
        }
    }

    static void requireDefined(ConfigValue setting, Template template, Set<String> known) {
        template.variables().stream()
                .filter(name -> !known.contains(name))
                .forEach(name -> setting.fault(undefined(name, known)));
    }

    static String undefined(String name, Set<String> known) {
        return "{{" + name + "}} is not defined. "
                + Spelling.nearest(name, known)
                        .map(near -> "Did you mean {{" + near + "}}? If not, define it")
                        .orElse("Define it")
                + " in ms.parameters or as a unit.";
    }

    /** Marks as sent the variables that the address and the headers have left unused. */
    void sendUnused(ConfigValue setting) {
        Set<String> explicit = new HashSet<>(used);
        implicitCandidates.stream()
                .filter(name -> !name.startsWith("tmp") && parameters.containsKey(name))
                .forEach(name -> use(setting, name, List.of()));
        parameters.values().stream()
                .filter(parameter -> used.contains(parameter.name()))
                .forEach(parameter -> explicit.addAll(parameter.variables()));
        implicit = implicitCandidates.stream()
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
