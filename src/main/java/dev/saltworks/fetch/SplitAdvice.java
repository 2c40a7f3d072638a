package dev.saltworks.fetch;

import dev.saltworks.job.Job;
import java.util.ArrayList;
import java.util.List;

/** Says which settings would let a unit be cut. */
final class SplitAdvice {
    private SplitAdvice() {}

    static String toCut(Job job) {
        if (job.cutsByTime() || job.table().wholeWindows()) {
            return "Set sw.split.range, to cut it by a range of ids.";
        }
        List<String> missing = new ArrayList<>();
        if (job.table().timeField() == null) {
            missing.add("sw.time.field");
        }
        if (job.table().keys().isEmpty()) {
            missing.add("extract.primary.key.fields");
        }
        if (!job.request().sendsBothBounds()) {
            missing.add("both bounds in ms.parameters");
        }
        return "To cut it by time, give the job " + String.join(" and ", missing)
                + "; to cut it by ids, sw.split.range.";
    }

    static String toSplit(Job job) {
        boolean needsTotal = job.paging().style().isPositional() && job.paging().total() == null;
        return (needsTotal ? "To cut it by position, set ms.total.count.field. " : "") + toCut(job);
    }
}
