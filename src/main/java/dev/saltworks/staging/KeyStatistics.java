package dev.saltworks.staging;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What is known of a series of keys: their bounds, their types, and how far they are from being sorted. */
public final class KeyStatistics implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ArrayList<@Nullable KeyBounds> bounds = new ArrayList<>();
    private @Nullable List<@Nullable Object> first;
    private @Nullable List<@Nullable Object> last;
    private long rises;
    private long falls;
    private boolean texts;
    private boolean fractions;
    private boolean nested;

    void add(List<@Nullable Object> key) {
        follow(key);
        for (int i = 0; i < key.size(); i++) {
            Object part = key.get(i);
            widen(i, KeyBounds.of(part));
            texts |= part instanceof String;
            fractions |= part instanceof BigDecimal;
            nested |=
                    !(part instanceof Long || part instanceof String) && (part instanceof Map || part instanceof List);
        }
    }

    private void follow(List<@Nullable Object> key) {
        int order = 0;
        for (int i = 0; last != null && order == 0 && i < key.size(); i++) {
            order = compare(key.get(i), last.get(i));
        }
        rises += order > 0 ? 1 : 0;
        falls += order < 0 ? 1 : 0;
        first = first == null ? key : first;
        last = key;
    }

    private void widen(int part, @Nullable KeyBounds more) {
        if (part == bounds.size()) {
            bounds.add(more);
        } else {
            bounds.set(part, KeyBounds.span(bounds.get(part), more));
        }
    }

    static int compare(@Nullable Object one, @Nullable Object other) {
        if (one instanceof Long left && other instanceof Long right) {
            return left.compareTo(right);
        }
        return one instanceof LocalDate left && other instanceof LocalDate right
                ? left.compareTo(right)
                : String.valueOf(one).compareTo(String.valueOf(other));
    }

    /** Takes in the series that follows. */
    void merge(KeyStatistics next) {
        if (next.first != null) {
            follow(next.first);
            last = next.last;
            rises += next.rises;
            falls += next.falls;
            texts |= next.texts;
            fractions |= next.fractions;
            nested |= next.nested;
            IntStream.range(0, next.bounds.size()).forEach(part -> widen(part, next.bounds.get(part)));
        }
    }

    /** Of one part of the key, as the records have it. */
    public Optional<KeyBounds> bounds(int part) {
        return Optional.ofNullable(part < bounds.size() ? bounds.get(part) : null);
    }

    /** How many sorted stretches the series has, rising or falling. It is a hint for the files' layout, and never decides a row. */
    public long stretches() {
        return Math.min(rises, falls) + 1;
    }

    /** Whether keys with different hashes may be stored alike, as 1.50 and "1.50" are, or objects that differ in an empty member. */
    public boolean mayConverge() {
        return nested || (texts && fractions);
    }
}
