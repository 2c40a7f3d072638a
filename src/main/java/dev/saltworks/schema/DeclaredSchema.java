package dev.saltworks.schema;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a job says about its columns.
 *
 * @param types by dotted path of source names, with {@code []} after an array: {@code lines[].price}
 * @param formats by path, how the text of a time or a number is written
 * @param closed the paths, "" for the top, whose undeclared members are left out
 * @param kept the paths that stay even there
 * @param keys the top-level source names that keep their own name where names collide
 * @param cleansing what to replace in every new name, if anything
 */
public record DeclaredSchema(
        Map<String, Type> types,
        Map<String, ValueFormat> formats,
        Set<String> closed,
        Set<String> kept,
        Set<String> keys,
        @Nullable Pattern cleansing,
        String replacement)
        implements Serializable {
    public static final DeclaredSchema NOTHING =
            new DeclaredSchema(Map.of(), Map.of(), Set.of(), Set.of(), Set.of(), null, "_");

    boolean leavesOut(String parent, String member) {
        String path = path(parent, member);
        return closed.contains(parent)
                && !types.containsKey(path)
                && kept.stream().noneMatch(keep -> keep.equals(path) || keep.startsWith(path + "."));
    }

    static String path(String parent, String member) {
        return parent.isEmpty() ? member : parent + "." + member;
    }
}
