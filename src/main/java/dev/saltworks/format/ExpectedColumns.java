package dev.saltworks.format;

import java.io.Serializable;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What is known of a body's columns before it is read, by the source's names.
 *
 * @param required those that it must have, such as the keys
 * @param stored those of the table that the job has written before
 * @param hidden those that are dropped or hashed, which a header in another letter case must not let through
 */
public record ExpectedColumns(Set<String> required, Set<String> stored, Set<String> hidden) implements Serializable {
    public ExpectedColumns(Set<String> required, Set<String> stored) {
        this(required, stored, Set.of());
    }

    public static final ExpectedColumns NONE = new ExpectedColumns(Set.of(), Set.of());

    public Stream<String> all() {
        return Stream.concat(required.stream(), stored.stream());
    }

    /** Whether a CSV line names every required column. */
    boolean areIn(List<String> cells) {
        return !required.isEmpty()
                && required.stream().allMatch(name -> cells.stream().anyMatch(cell -> isAlike(name, cell)));
    }

    /** The known column that a cell of a CSV header stands for, or else the cell. */
    String nameFor(String cell, Collection<String> header) {
        return required.contains(cell) || stored.contains(cell)
                ? cell
                : Stream.concat(all(), hidden.stream())
                        .filter(name -> isAlike(name, cell) && !header.contains(name))
                        .min(Comparator.naturalOrder())
                        .orElse(cell);
    }

    /** Ignores case, and the quotes that stay in a stored name if a space came before them in the header. */
    private static boolean isAlike(String name, String cell) {
        return bare(name).equalsIgnoreCase(bare(cell));
    }

    private static String bare(String name) {
        return StringUtils.strip(name, " \t\"");
    }
}
