package dev.saltworks.catalog;

import java.util.List;
import java.util.stream.Stream;

/** One page of a list. */
public record Slice(long offset, int limit) {
    public static final Slice ALL = new Slice(0, Integer.MAX_VALUE);

    public String sql() {
        return " LIMIT " + limit + " OFFSET " + offset;
    }

    public <T> List<T> of(Stream<T> all) {
        return all.skip(offset).limit(limit).toList();
    }
}
