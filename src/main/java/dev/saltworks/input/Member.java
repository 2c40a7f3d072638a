package dev.saltworks.input;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.Times;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A place in a JSON input. A value that is wrong is noted and gives a stand-in, so that reading goes on and {@link #check} can refuse with every fault.
 */
public final class Member {
    private static final AssetPath STAND_IN = AssetPath.parse("unknown:1.0:1:/");

    private final String source;
    private final String place;
    private final Json value;
    private final Set<String> faults;

    private Member(String source, String place, Json value, Set<String> faults) {
        this.source = source;
        this.place = place;
        this.value = value;
        this.faults = faults;
    }

    public static Member of(Json input) {
        return new Member("", "", input, new LinkedHashSet<>());
    }

    /** The content of a file, whose name starts each fault. */
    public static Member of(String file, Json content) {
        return new Member(file + ": ", "", content, new LinkedHashSet<>());
    }

    public Json value() {
        return value;
    }

    public boolean isSet() {
        return !value.isNull();
    }

    public Member get(String name) {
        return new Member(source, place.isEmpty() ? name : place + "." + name, value.get(name), faults);
    }

    /** An array's items. A single value counts as one. */
    public List<Member> items() {
        if (!value.isArray()) {
            return isSet() ? List.of(this) : List.of();
        }
        List<Json> items = value.items();
        return IntStream.range(0, items.size())
                .mapToObj(i -> new Member(source, place + "[" + i + "]", items.get(i), faults))
                .toList();
    }

    /** An object with any members; an empty one if there is none. */
    public Json object() {
        if (isSet() && !value.isObject()) {
            fault("is not a JSON object. Write it as {\"name\": value}.");
        }
        return value.isObject() ? value : Json.object();
    }

    /** Says that this is an object with no members but these. */
    public Member only(String... names) {
        List<String> known = List.of(names);
        object().members().keySet().stream()
                .filter(name -> !known.contains(name))
                .forEach(name -> get(name).fault("is not known. " + Spelling.suggest(name, known)));
        return this;
    }

    public Member required(String remedy) {
        if (!isSet()
                || (value.isArray() && value.items().isEmpty())
                || value.text().isBlank()) {
            fault("is missing. " + remedy);
        }
        return this;
    }

    public String text(String fallback) {
        if (value.isObject() || value.isArray()) {
            fault("is not text. Write it in quotes.");
            return fallback;
        }
        return value.text(fallback);
    }

    /** Names, from an array or with commas between them. */
    public List<String> names() {
        return value.isText()
                ? Stream.of(value.text().split(",", -1))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList()
                : items().stream().map(item -> item.text("")).toList();
    }

    /** One of the words, of which the first is the default. */
    public String word(String... words) {
        String word = text(words[0]).toLowerCase(Locale.ROOT);
        if (List.of(words).contains(word)) {
            return word;
        }
        fault(value + " is not known. Use one of: " + String.join(", ", words) + ".");
        return words[0];
    }

    public boolean flag() {
        return word("false", "true").equals("true");
    }

    public long whole(long fallback, long least, long most) {
        if (!isSet()) {
            return fallback;
        }
        if (value.text().matches("-?\\d{1,18}")) {
            long number = Long.parseLong(value.text());
            if (number >= least && number <= most) {
                return number;
            }
        }
        fault(value + " will not do. Give a whole number from " + least + " to " + most + ".");
        return fallback;
    }

    public Optional<Instant> time() {
        return time(ZoneOffset.UTC);
    }

    /** A date or a time, in this zone unless it says otherwise. */
    public Optional<Instant> time(ZoneId zone) {
        Instant time = isSet() ? Times.parse(value.text(), zone) : null;
        if (isSet() && time == null) {
            fault(value + " is not a time. Write it as 2024-06-01 or 2024-06-01T08:00:00Z.");
        }
        return Optional.ofNullable(time);
    }

    /** The text as a parser reads it, whose refusal is noted here. */
    public <T> T parsed(Function<String, T> parser, T fallback) {
        try {
            return isSet() ? parser.apply(value.text()) : fallback;
        } catch (RefusedException e) {
            e.faults().forEach(this::fault);
            return fallback;
        }
    }

    public AssetPath asset() {
        return required("Name an asset, as in calls:1.0:1:/.").parsed(AssetPath::parse, STAND_IN);
    }

    /** An asset to write, which therefore names no revision. */
    public AssetPath target() {
        AssetPath asset = asset();
        if (asset.revision() != null) {
            fault(asset + " names a revision, which cannot be written. Write " + asset.withoutRevision() + ".");
        }
        return asset.withoutRevision();
    }

    public void fault(String text) {
        faults.add(source + (place.isEmpty() ? "" : place + ": ") + text);
    }

    /** Refuses the whole input if any part of it had a fault. */
    public void check() {
        if (!faults.isEmpty()) {
            throw new RefusedException(List.copyOf(faults));
        }
    }
}
