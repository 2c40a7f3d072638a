package dev.saltworks.plan;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the last page ended, and how much of the change in the source's total has been explained.
 *
 * <p>With offset paging, a row that is inserted before the current offset raises the total, and pushes the end of the
 * last page into the next. No row is missed, so the repeated rows are skipped and subtracted from the total.
 *
 * @param lastRows the hashes of the last rows that were read, in order
 * @param explained how many rows to subtract from the totals that the source reports
 */
public record PageSeam(List<Long> lastRows, long explained) implements Serializable {
    /** If more rows than this are inserted between two requests, the query has to be read again. */
    public static final int MAX_ROWS = 32;

    public static final PageSeam START = new PageSeam(List.of(), 0);

    /** How many of a page's first rows repeat the end of the previous page. */
    public int overlap(List<Long> firstRows) {
        int count = Math.min(firstRows.size(), lastRows.size());
        while (count > 0
                && !firstRows.subList(0, count).equals(lastRows.subList(lastRows.size() - count, lastRows.size()))) {
            count--;
        }
        return count;
    }

    /** The seam after a page that ended in these new rows. */
    public PageSeam after(Collection<Long> rows, long newlyExplained) {
        List<Long> all = Stream.concat(lastRows.stream(), rows.stream()).toList();
        return new PageSeam(
                List.copyOf(all.subList(Math.max(0, all.size() - MAX_ROWS), all.size())), explained + newlyExplained);
    }
}
