package dev.saltworks.state;

import dev.saltworks.api.Json;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A set of instants, as intervals that are sorted and neither touch nor overlap. */
public record Intervals(List<Interval> parts) implements Serializable {
    public static final Intervals NONE = new Intervals(List.of());

    public Intervals {
        List<Interval> merged = new ArrayList<>();
        for (Interval part : parts.stream()
                .filter(part -> !part.isEmpty())
                .sorted(Comparator.comparingLong(Interval::low))
                .toList()) {
            int last = merged.size() - 1;
            if (last >= 0 && merged.get(last).high() >= part.low()) {
                merged.set(
                        last,
                        new Interval(
                                merged.get(last).low(),
                                Math.max(merged.get(last).high(), part.high())));
            } else {
                merged.add(part);
            }
        }
        parts = List.copyOf(merged);
    }

    public static Intervals of(Interval... parts) {
        return new Intervals(List.of(parts));
    }

    public boolean isEmpty() {
        return parts.isEmpty();
    }

    /** From the lowest instant to the highest. The set must not be empty. */
    public Interval span() {
        return new Interval(parts.get(0).low(), parts.get(parts.size() - 1).high());
    }

    public Intervals plus(Intervals other) {
        return other.isEmpty()
                ? this
                : new Intervals(
                        Stream.concat(parts.stream(), other.parts.stream()).toList());
    }

    public Intervals minus(Intervals other) {
        List<Interval> left = new ArrayList<>();
        for (Interval part : parts) {
            long from = part.low();
            for (Interval hole : other.within(part)) {
                left.add(new Interval(from, hole.low()));
                from = hole.high();
            }
            left.add(new Interval(from, part.high()));
        }
        return new Intervals(left);
    }

    public Intervals intersect(Intervals other) {
        return new Intervals(
                other.parts.stream().flatMap(part -> within(part).stream()).toList());
    }

    public boolean overlaps(Interval interval) {
        return !within(interval).isEmpty();
    }

    public boolean encloses(Interval interval) {
        return within(interval).equals(List.of(interval));
    }

    /** The parts that lie in the bounds, cut to them. */
    public List<Interval> within(Interval bounds) {
        int first = 0;
        for (int after = parts.size(); first < after; ) {
            int middle = (first + after) >>> 1;
            if (parts.get(middle).high() <= bounds.low()) {
                first = middle + 1;
            } else {
                after = middle;
            }
        }
        List<Interval> found = new ArrayList<>(1);
        for (int i = first; i < parts.size() && parts.get(i).overlaps(bounds); i++) {
            found.add(parts.get(i).clip(bounds));
        }
        return found;
    }

    public Json toJson() {
        return Json.of(parts.stream().map(Interval::toString).toList());
    }

    public static Intervals fromJson(Json parts) {
        return new Intervals(
                parts.items().stream().map(part -> Interval.parse(part.text())).toList());
    }
}
