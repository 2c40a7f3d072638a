package dev.saltworks.schema;

import java.util.List;

/** The columns that Saltworks adds to every row. */
public final class MetadataColumns {
    /** Epoch milliseconds of the start of the run that wrote the row. */
    public static final String EXTRACTED = "dilExtractedDate";

    /** The name of the job, so that one job never removes the rows of another on the same asset. */
    public static final String JOB = "_job";

    /** The unit's values, as a JSON object. */
    public static final String UNIT = "_unit";

    /** The interval that was asked for, as two ISO instants around a slash. */
    public static final String WINDOW = "_window";

    /** The values that fit no column, as a JSON object by path. */
    public static final String RESCUED = "_rescued_data";

    public static final List<String> ALL = List.of(EXTRACTED, JOB, UNIT, WINDOW, RESCUED);

    /** These say when and how a row was read. Rows that differ in no other column have the same content. */
    public static final List<String> OF_THE_READING = List.of(EXTRACTED, WINDOW);

    private MetadataColumns() {}
}
