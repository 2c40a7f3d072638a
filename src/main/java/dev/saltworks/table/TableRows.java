package dev.saltworks.table;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Rows to be read in this process, as plain values: maps for structs, lists for arrays, and exact numbers. */
public interface TableRows {
    /** A query may repeat a name. */
    List<String> columns();

    /** Passes on the values of up to so many rows, until the action returns false. */
    void forEach(long limit, Predicate<List<@Nullable Object>> action);

    /** The distinct combinations of values in these columns, sorted. */
    List<Map<String, Object>> distinct(List<String> names);
}
