package dev.saltworks.fetch;

import dev.saltworks.state.WorkUnit;
import java.util.Locale;
import java.util.Set;

/**
 * The work units that must be read again before a run can be published.
 *
 * @param outdated staged by an earlier run, with rows of which a later version has been published since
 * @param unconfirmed lacking stored rows, which a shift between their pages may have hidden
 */
public record Rereads(Set<WorkUnit> outdated, Set<WorkUnit> unconfirmed) {
    public static final Rereads NONE = new Rereads(Set.of(), Set.of());

    public boolean isEmpty() {
        return outdated.isEmpty() && unconfirmed.isEmpty();
    }

    String describe() {
        int count = outdated.size() + unconfirmed.size();
        return String.format(
                Locale.ROOT,
                "Reading %,d work unit%s again, %s",
                count,
                count == 1 ? "" : "s",
                outdated.isEmpty()
                        ? "to confirm that rows are gone"
                        : "as the table has changed since the rows were staged");
    }
}
