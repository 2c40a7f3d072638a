package dev.saltworks.spec;

import dev.saltworks.api.Json;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A named value of a request, which is a variable too. */
public sealed interface Parameter extends Serializable {
    String name();

    /** Any JSON, whose strings may hold variables. A list parameter may have another value after the first run. */
    record Constant(String name, Json first, Json later) implements Parameter {}

    /** The low or high end of the window. */
    record Watermark(String name, boolean high, TimeFormat format) implements Parameter {}

    /** The cursor, offset, page size or page number. A cursor's initial value is any JSON, and may hold variables. */
    record Paged(String name, Role role, Json initial) implements Parameter {}

    /** An object made of other parameters. */
    record Group(String name, List<Parameter> members) implements Parameter {}

    enum Role {
        SESSION,
        PAGESTART,
        PAGESIZE,
        PAGENO
    }

    /** This parameter and, for a group, every parameter within it. */
    default Stream<Parameter> flatten() {
        return this instanceof Group group
                ? Stream.concat(Stream.of(this), group.members().stream().flatMap(Parameter::flatten))
                : Stream.of(this);
    }

    /** The variables that its value refers to. */
    default Set<String> variables() {
        Set<String> names = new LinkedHashSet<>();
        flatten().forEach(part -> {
            if (part instanceof Constant constant) {
                names.addAll(new Template(constant.first() + " " + constant.later()).variables());
            } else if (part instanceof Paged paged) {
                names.addAll(new Template(paged.initial().text()).variables());
            }
        });
        return names;
    }
}
