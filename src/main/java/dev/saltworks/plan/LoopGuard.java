package dev.saltworks.plan;

import java.io.Serializable;

/**
 * Notices a cursor or a page that comes again, in constant space (Brent's method): each hash is compared with the one
 * before it and with the one at the last power of two.
 *
 * @param empty how many of the last pages had no rows
 */
public record LoopGuard(long count, long empty, long lastPage, long lastToken, long keptPage, long keptToken)
        implements Serializable {
    public static final LoopGuard NEW = new LoopGuard(0, 0, 0, 0, 0, 0);

    /** The hash is 0 for an empty page or no token. */
    public boolean sawPage(long hash) {
        return hash != 0 && (hash == lastPage || hash == keptPage);
    }

    public boolean sawToken(long hash) {
        return hash != 0 && (hash == lastToken || hash == keptToken);
    }

    public LoopGuard after(long page, long token) {
        boolean keep = Long.bitCount(count + 1) == 1;
        return new LoopGuard(
                count + 1, page == 0 ? empty + 1 : 0, page, token, keep ? page : keptPage, keep ? token : keptToken);
    }
}
