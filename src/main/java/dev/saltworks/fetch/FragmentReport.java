package dev.saltworks.fetch;

import dev.saltworks.connector.Page;
import dev.saltworks.plan.Fragment;
import dev.saltworks.plan.TokenKind;
import dev.saltworks.schema.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What became of one fragment in one round.
 *
 * @param rest what is left of it; null if it is finished
 * @param totals the lowest and the highest total that its pages gave; none if they gave none
 * @param totalFell whether a page gave a lower total than the one before
 * @param tokenKind of its last cursor or next address; null if it had none
 * @param firstPage the hash of its query's first page, if it read that and it had rows; else 0
 * @param types of the columns, where the source knows them
 * @param untimely whether its rows do not keep to the query's bounds, so that it must not be cut by time
 * @param trouble why it stopped, if not by itself or by the round's end
 * @param began epoch milliseconds, on the executor's clock
 */
record FragmentReport(
        int slot,
        Segment segment,
        @Nullable Fragment rest,
        List<Long> totals,
        boolean totalFell,
        @Nullable TokenKind tokenKind,
        long firstPage,
        Map<String, Type> types,
        CsvOrigin csv,
        Page.Status standing,
        boolean untimely,
        @Nullable RuntimeException trouble,
        Set<String> warnings,
        long began,
        long ended)
        implements Serializable {}
