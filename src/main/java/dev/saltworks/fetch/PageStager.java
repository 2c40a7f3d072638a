package dev.saltworks.fetch;

import dev.saltworks.connector.Page;
import dev.saltworks.plan.PageSeam;
import dev.saltworks.schema.Values;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.transform.DerivedFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stages one page's records, and notes what the fragment's reader must know of them. */
final class PageStager {
    /** How many of a page's rows have their time looked at. */
    private static final int SAMPLE = 8;

    /** The rows of one page that are told apart from their equals. */
    private static final int MAX_TWINS = 50_000;

    private final WriteSpec write;
    private final DerivedFields derivedFields;
    private final StagedFile file;
    private final Consumer<String> warn;

    /** What was staged of a page. The digests are sums of hashes, and 0 for no rows. */
    static final class Staged {
        final List<Long> times = new ArrayList<>();
        final List<Long> lastRows = new ArrayList<>();
        long rows;
        long rowDigest;
        long keyDigest;
        private long seen;
    }

    PageStager(WriteSpec write, DerivedFields derivedFields, StagedFile file, Consumer<String> warn) {
        this.write = write;
        this.derivedFields = derivedFields;
        this.file = file;
        this.warn = warn;
    }

    /** The hashes of a page's first rows. */
    static List<Long> firstRows(Page page, long count) throws IOException {
        List<Long> hashes = new ArrayList<>();
        page.body().records().drain(count, raw -> hashes.add(Values.fingerprint(raw)));
        return hashes;
    }

    /** Stages the rows from one index up to another, and samples their times if asked to. */
    Staged stage(Page page, long from, long to, boolean timed) throws IOException {
        WriteSpec.TimeField timeField = timed ? write.timeField() : null;
        long stride = Math.max(1, (to - from) / SAMPLE);
        Map<Long, Integer> twins = new HashMap<>();
        Staged staged = new Staged();
        page.body().records().drain(to, raw -> {
            if (staged.seen++ < from) {
                return;
            }
            Map<String, Object> record = derivedFields.apply(raw, page.body().envelope(), page.variables(), warn);
            long rowHash = Values.fingerprint(raw);
            List<@Nullable Object> key = write.keyOf(record);
            // Equal rows within one page are the source's own, and no sign of a shift between pages.
            long twin = key != null || twins.size() > MAX_TWINS ? 0 : twins.merge(rowHash, 1, Integer::sum);
            long keyHash = key == null ? rowHash + twin : Values.hash(key);
            file.add(record, keyHash, rowHash);
            Long time =
                    timeField != null && (staged.rows % stride == 0 || staged.seen == to) ? timeField.of(record) : null;
            if (time != null) {
                staged.times.add(time);
            }
            if ((page.total() != null || key == null) && to - staged.seen < PageSeam.MAX_ROWS) {
                staged.lastRows.add(rowHash);
            }
            staged.rows++;
            staged.rowDigest += rowHash;
            staged.keyDigest += keyHash;
        });
        return staged;
    }
}
