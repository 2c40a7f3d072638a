package dev.saltworks.spec;

import java.io.Serializable;

/** A connector's own settings. Planning and fetching see only their {@link Capabilities}. */
public interface ConnectorOptions extends Serializable {
    Capabilities capabilities();

    /** How a request selects a page of a query. */
    enum PositionKind {
        /** No paging: a query is one page. */
        NONE,
        /** An offset or a page number, so any page can be asked for without the pages before it. */
        NUMBERED,
        /** A cursor or a next address, which only the page before gives. */
        TOKEN
    }

    /**
     * How a query can be split, and how its rows can be checked.
     *
     * @param narrows whether a query can be narrowed to a part of its time or id range, if the parameters send those
     * @param exactTotal whether reading fewer rows than the total fails the work unit
     * @param cap the most rows that the source gives for one query
     */
    record Capabilities(PositionKind position, boolean narrows, boolean givesTotal, boolean exactTotal, long cap)
            implements Serializable {
        public boolean isPositional() {
            return position == PositionKind.NUMBERED;
        }
    }
}
