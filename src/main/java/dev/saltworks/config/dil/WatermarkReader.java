package dev.saltworks.config.dil;

import dev.saltworks.config.HttpSettings;
import dev.saltworks.config.TimeReader;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.LooseJson;
import dev.saltworks.spec.Bound;
import dev.saltworks.spec.SecondaryInput;
import dev.saltworks.spec.Watermarks;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the range of time and the units: {@code ms.watermark} and {@code ms.secondary.input}. */
final class WatermarkReader {
    private static final String DEFAULT_FROM = "2019-01-01";

    private WatermarkReader() {}

    /** The variables that the listed units define. */
    static Set<String> variables(Watermarks watermarks) {
        Set<String> names = new LinkedHashSet<>();
        watermarks.units().forEach(values -> values.forEach(unit -> names.addAll(unit.keySet())));
        return names;
    }

    static Watermarks read(ConfigValue watermarks, ZoneId zone) {
        Bound from = TimeReader.bound(DEFAULT_FROM, zone, watermarks::fault).orElseThrow();
        Bound to = TimeReader.bound("-", zone, watermarks::fault).orElseThrow();
        boolean timed = false;
        List<List<Map<String, String>>> units = new ArrayList<>();
        for (ConfigValue watermark : watermarks.items()) {
            watermark.only("name", "type", "range", "units");
            String implied = watermark.value().has("units") ? "unit" : "datetime";
            if (watermark.get("type").word(implied, "datetime", "unit").equals("unit")) {
                units.add(units(watermark));
                continue;
            }
            if (timed) {
                watermark.fault("is a second datetime watermark. Keep one.");
            }
            timed = true;
            ConfigValue range = watermark.get("range").only("from", "to");
            String start =
                    range.get("from").required("Give the start, as in {\"from\": \"2024-01-01\", \"to\": \"-\"}.");
            String end = range.get("to").text("-");
            Optional<Bound> low =
                    TimeReader.bound(start.isEmpty() ? DEFAULT_FROM : start, zone, range.get("from")::fault);
            Optional<Bound> high = TimeReader.bound(end, zone, range.get("to")::fault);
            low.flatMap(first -> high.flatMap(last -> reversedRangeFault(first, last)))
                    .ifPresent(watermarks::fault);
            from = low.orElse(from);
            to = high.orElse(to);
        }
        return new Watermarks(from, to, timed, List.copyOf(units));
    }

    /** A fixed bound and a relative one may pass each other as time goes on, which is no fault. */
    static Optional<String> reversedRangeFault(Bound from, Bound to) {
        Instant anyEvening = Instant.parse("2024-01-01T23:59:00Z");
        boolean reversed = from.isRelative() == to.isRelative()
                && from.at(anyEvening)
                        > to.at(anyEvening)
                                + (from.isRelative() ? Duration.ofDays(1).toMillis() - 1 : 0);
        return reversed
                ? Optional.of("\"from\" (" + from.text() + ") is after \"to\" (" + to.text() + "). Swap them.")
                : Optional.empty();
    }

    private static List<Map<String, String>> units(ConfigValue watermark) {
        String name = watermark.get("name").required("Name the variable that holds the unit, such as customerId.");
        ConfigValue units = watermark.get("units");
        if (units.value().isText() && units.text("").startsWith("[")) {
            try {
                units = new ConfigValue(units.label(), LooseJson.parse(units.text("")), units.findings());
            } catch (IllegalArgumentException e) {
                units.fault("is not a valid JSON array. " + e.getMessage());
            }
        }
        if (!units.value().isArray()) {
            units.required("List the values, as in \"1,2,3\".");
            return units.names().stream().map(value -> Map.of(name, value)).toList();
        }
        List<Map<String, String>> values = new ArrayList<>();
        for (ConfigValue unit : units.items()) {
            Map<String, String> variables = new LinkedHashMap<>();
            (unit.value().isObject() ? unit.value().members() : Map.of(name, unit.value()))
                    .forEach((variable, value) -> variables.put(variable, value.text("")));
            if (!unit.isSet()) {
                unit.fault("is empty. Give a value, or remove it.");
            }
            values.add(variables);
        }
        return values;
    }

    static List<SecondaryInput> secondaryInputs(ConfigValue inputs) {
        List<SecondaryInput> read = new ArrayList<>();
        for (ConfigValue input : inputs.items()) {
            input.only("path", "fields", "filters", "category", "retry", "format");
            String category = input.get("category").word("activation", "activation", "authentication", "payload");
            if (category.equals("payload")) {
                continue;
            }
            List<String> fields = input.get("fields").names();
            if (fields.isEmpty()) {
                input.get("fields").fault("is missing. List the fields that become variables, as in [\"id\"].");
            }

            read.add(new SecondaryInput(
                    input.get("path").required("Give a file, a folder or an asset path."),
                    fields,
                    filters(input),
                    category.equals("activation")));
        }
        if (read.stream()
                        .filter(SecondaryInput::activation)
                        .map(input -> Set.copyOf(input.fields()))
                        .distinct()
                        .count()
                > 1) {
            inputs.fault(
                    "the activation inputs have different fields, and their rows are put together. Give each the same.");
        }
        return List.copyOf(read);
    }

    static Map<String, Pattern> filters(ConfigValue input) {
        return HttpSettings.patterns(input.get("filters"), field -> field);
    }

    static Set<String> variables(List<SecondaryInput> inputs, boolean activation) {
        Set<String> names = new LinkedHashSet<>();
        inputs.stream()
                .filter(input -> input.activation() == activation)
                .forEach(input -> names.addAll(input.fields()));
        return names;
    }
}
