package dev.saltworks.fetch;

import dev.saltworks.connector.Page;
import dev.saltworks.fetch.split.Stretch;
import dev.saltworks.plan.Fragment;
import dev.saltworks.schema.Values;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.WriteSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hashes of a page's rows, by which it is held against the pages around it. */
final class PageEdges {
    private PageEdges() {}

    /** The hashes of a page's first rows. */
    static List<Long> firstRows(Page page, long count) throws IOException {
        List<Long> hashes = new ArrayList<>();
        page.body().records().drain(count, raw -> hashes.add(Values.fingerprint(raw)));
        return hashes;
    }

    /** Of all its rows, as the {@link LoopGuard} has it. */
    static long digest(Page page) throws IOException {
        return firstRows(page, Long.MAX_VALUE).stream().mapToLong(hash -> hash).sum();
    }

    /**
     * Whether it is the last page again, which is how some sources answer a position past their end. A full page that comes
     * again proves nothing: the source may ignore the position, or cap it.
     */
    static boolean repeatsShortPage(Page page, Fragment fragment, StreamSpec spec) throws IOException {
        long size = page.body().records().size();
        return spec.connector().capabilities().isPositional()
                && fragment.total() == null
                && size > 0
                && size < fragment.step()
                && digest(page) == fragment.guard().lastPage();
    }

    /**
     * A stretch's ends after one more page. A row goes by its key, since a field may change with every response.
     *
     * @param overlap the page's rows that repeat the stretch before
     * @param closing the page's rows, if the stretch ends with them; else 0
     */
    static Stretch.Ends after(Stretch.Ends before, Page page, long overlap, long closing, WriteSpec write)
            throws IOException {
        if (overlap == 0 && closing == 0) {
            return before;
        }
        List<Long> hashes = new ArrayList<>();
        page.body().records().drain(Math.max(overlap, closing), raw -> {
            List<@Nullable Object> key = write.keyOf(raw);
            hashes.add(Values.fingerprint(key == null ? raw : key));
        });
        return new Stretch.Ends(
                overlap == 0 ? before.first() : Values.fingerprint(hashes.subList(0, (int) overlap)),
                closing == 0 ? 0 : Values.fingerprint(hashes.subList((int) closing - 1, (int) closing)),
                closing == 0 ? 0 : Values.fingerprint(hashes.subList(0, (int) closing)));
    }
}
