package dev.saltworks.plan;

import org.jspecify.annotations.Nullable;

/** What a query's cursors or next addresses stand for, which decides whether a change of the source can shift a row past the reader. */
public enum TokenKind {
    /** The last record's key. Unlike a cursor on a changing field, it cannot skip rows. */
    KEYSET,
    /** One token for every page. The server keeps the position, so a request cannot be repeated. */
    SCROLL,
    /** An offset or a page number under another name. */
    COUNTER,
    /** A counter or a key; the tokens so far fit both, as with ids that count from 1. */
    COUNTER_OR_KEYSET,
    OPAQUE;

    /**
     * The kind after one more token.
     *
     * @param counts whether the token equals the count of rows or pages so far
     * @param isKey whether the token equals the key of the page's last record
     */
    public static TokenKind after(@Nullable TokenKind before, boolean counts, boolean isKey) {
        boolean either = before == null || before == COUNTER_OR_KEYSET;
        boolean counter = counts && (either || before == COUNTER);
        boolean keyset = isKey && (either || before == KEYSET);
        return counter && keyset ? COUNTER_OR_KEYSET : counter ? COUNTER : keyset ? KEYSET : OPAQUE;
    }

    public boolean cannotShift() {
        return this == KEYSET || this == SCROLL;
    }
}
