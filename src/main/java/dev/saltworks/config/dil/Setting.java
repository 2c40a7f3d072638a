package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.Spelling;
import dev.saltworks.input.Text;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Times;
import dev.saltworks.schema.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A property's value, or a part of it. Asking for it as the wrong thing notes a fault and gives the fallback. */
record Setting(String label, Json value, Findings findings) {
    boolean isSet() {
        return !value.isNull() && !(value.isText() && value.text().isBlank());
    }

    void fault(String causeAndRemedy) {
        findings.faults.add(label + ": " + causeAndRemedy);
    }

    void warn(String causeAndRemedy) {
        findings.warnings.add(label + ": " + causeAndRemedy);
    }

    Setting get(String member) {
        return new Setting(label + "." + member, value.get(member), findings);
    }

    /** This, checked to be an object with no other members than these. */
    Setting only(String... members) {
        for (String member : members().keySet()) {
            if (!List.of(members).contains(member)) {
                fault("\"" + member + "\" is not one of its members. " + Spelling.suggest(member, List.of(members)));
            }
        }
        return this;
    }

    Map<String, Setting> members() {
        if (isSet() && !value.isObject()) {
            fault(value + " is not a JSON object. Write it as {\"name\": value}.");
        }
        Map<String, Setting> members = new LinkedHashMap<>();
        value.members().keySet().forEach(name -> members.put(name, get(name)));
        return members;
    }

    List<Setting> items() {
        if (isSet() && !value.isArray()) {
            fault(value + " is not a JSON array. Put it in [ ].");
        }
        List<Json> items = value.items();
        return IntStream.range(0, items.size())
                .mapToObj(index -> new Setting(label + "[" + index + "]", items.get(index), findings))
                .toList();
    }

    String text(String fallback) {
        if (value.isObject() || value.isArray()) {
            fault(value + " is not text. Give a single value.");
            return fallback;
        }
        return isSet() ? value.text().strip() : fallback;
    }

    String required(String remedy) {
        if (!isSet()) {
            fault("is missing. " + remedy);
        }
        return text("");
    }

    /** The items of an array, or of text with commas, trimmed and without the empty ones. */
    List<String> names() {
        Stream<String> names = value.isArray()
                ? items().stream().map(item -> item.text(""))
                : Stream.of(text("").split(",", -1)).map(String::strip);
        return names.filter(name -> !name.isEmpty()).distinct().toList();
    }

    boolean flag(boolean fallback) {
        return word(String.valueOf(fallback), "true", "false").equals("true");
    }

    /** One of the words, in any case. */
    String word(String fallback, String... words) {
        String text = text(fallback);
        for (String word : words) {
            if (word.equalsIgnoreCase(text)) {
                return word;
            }
        }
        if (isSet()) {
            fault("\"" + text + "\" is not known. Use one of: " + String.join(", ", words) + ".");
        }
        return fallback;
    }

    <E extends Enum<E>> E choice(E fallback) {
        List<E> all = List.of(fallback.getDeclaringClass().getEnumConstants());
        List<String> words =
                all.stream().map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
        return all.get(words.indexOf(word(words.get(all.indexOf(fallback)), words.toArray(String[]::new))));
    }

    long whole(long fallback, long least, long most) {
        BigDecimal number = within(least, most, true);
        return number == null ? fallback : number.longValue();
    }

    double number(double fallback, long least, long most) {
        BigDecimal number = within(least, most, false);
        return number == null ? fallback : number.doubleValue();
    }

    private @Nullable BigDecimal within(long least, long most, boolean whole) {
        if (!isSet()) {
            return null;
        }
        Number parsed = Values.number(value.text().strip());
        BigDecimal number = parsed == null ? null : Values.decimal(parsed);
        if (number == null
                || (whole && number.stripTrailingZeros().scale() > 0)
                || number.compareTo(BigDecimal.valueOf(least)) < 0
                || number.compareTo(BigDecimal.valueOf(most)) > 0) {
            fault(value + " will not do. Give a " + (whole ? "whole " : "") + "number"
                    + (least == Long.MIN_VALUE ? "" : " from " + least)
                    + (most == Long.MAX_VALUE ? "" : " to " + most) + ".");
            return null;
        }
        return number;
    }

    @Nullable
    FieldPath path() {
        String text = text("").replaceFirst("^\\$\\.", "");
        return text.isEmpty() ? null : new FieldPath(text);
    }

    @Nullable
    Pattern regex() {
        try {
            // JSON reads \b as a backspace, but in a regular expression it was meant as a word boundary.
            return value.isNull() ? null : Pattern.compile(value.text().replace("\b", "\\b"));
        } catch (PatternSyntaxException e) {
            fault(value + " is not a regular expression (" + e.getDescription() + "). Use Java's syntax.");
            return null;
        }
    }

    /** The content of the file that it names; none if it is not set. */
    byte[] file(SecretResolver resolver) {
        Optional<byte[]> content = isSet() ? resolver.file(text("")) : Optional.of(new byte[0]);
        if (content.isEmpty()) {
            fault("there is no file " + text("") + ". Check the path on the driver.");
        }
        return content.orElse(new byte[0]);
    }

    /** As {@link #file}, for a file of text. */
    String textFile(SecretResolver resolver) {
        try {
            return Text.decode(text(""), file(resolver));
        } catch (RefusedException e) {
            e.faults().forEach(this::fault);
            return "";
        }
    }

    ZoneId zone(ZoneId fallback) {
        try {
            return isSet() ? Times.zone(text("UTC")) : fallback;
        } catch (DateTimeException e) {
            fault(value + " is not a time zone. Use a name such as UTC or America/Los_Angeles.");
            return fallback;
        }
    }
}
