package dev.saltworks.spec;

import java.io.Serializable;

/** A connector's own settings. Planning and fetching know of them only what they declare here. */
public interface ConnectorOptions extends Serializable {
    Capabilities capabilities();

    /** What says where in a query a page begins. */
    enum PositionKind {
        /** Nothing, as a query is one page. */
        NONE,
        /** An offset or a page number, so any page can be asked for without the pages before it. */
        NUMBERED,
        /** A cursor or a next address, which only the page before gives. */
        TOKEN
    }

    /**
     * How a query can be split, and how its rows can be checked.
     *
     * @param narrows whether it can be asked for a part of its time or its ids, if the parameters send those
     * @param exactTotal whether coming short of the total fails the work unit
     * @param cap the most rows that the source gives for one query
     */
    record Capabilities(PositionKind position, boolean narrows, boolean givesTotal, boolean exactTotal, long cap)
            implements Serializable {
        public boolean isPositional() {
            return position == PositionKind.NUMBERED;
        }
    }
}
