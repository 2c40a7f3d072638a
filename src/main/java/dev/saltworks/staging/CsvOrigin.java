package dev.saltworks.staging;

import dev.saltworks.format.Body;

/** Whether staged records came from CSV, whose text may spell numbers. The highest of a unit's pages counts. */
public enum CsvOrigin {
    NONE,
    PLAIN,
    /** A space followed each separator. */
    SPACED;

    public static CsvOrigin of(Body body) {
        return body.csv() == null ? NONE : body.csv().spaced() ? SPACED : PLAIN;
    }
}
