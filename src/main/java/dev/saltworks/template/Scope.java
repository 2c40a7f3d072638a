package dev.saltworks.template;

import org.jspecify.annotations.Nullable;

/** The variables that a template sees. */
@FunctionalInterface
public interface Scope {
    Scope EMPTY = name -> null;

    /** A plain value, or null if the variable has none. */
    @Nullable
    Object get(String name);

    default Scope with(String variable, @Nullable Object value) {
        return name -> name.equals(variable) ? value : get(name);
    }
}
