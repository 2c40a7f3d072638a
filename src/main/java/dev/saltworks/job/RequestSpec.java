package dev.saltworks.job;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each request is made of. A statement or a path of files uses only the parameters and the range of ids.
 *
 * @param implicit the parameters and unit variables that nothing uses, and that therefore go into the query or body
 * @param sent every parameter that reaches the server in some way, those within groups too
 * @param inclusiveEnd whether {@code high} is the last tick inside the window
 */
public record RequestSpec(
        Template uri,
        Method method,
        Map<String, Template> headers,
        List<Parameter> parameters,
        List<String> implicit,
        List<Parameter> sent,
        @Nullable IdRange idRange,
        boolean inclusiveEnd)
        implements Serializable {
    public enum Method {
        GET,
        /** DIL's GET whose variables are not encoded. */
        GET_XE,
        POST,
        PUT,
        PATCH,
        DELETE;

        public boolean hasBody() {
            return this == POST || this == PUT || this == PATCH;
        }
    }

    /** The ids from {@code from} up to but not including {@code to}, and the variables that send a part of them. */
    public record IdRange(String low, String high, long from, long to) implements Serializable {}

    public List<Parameter.Watermark> bounds() {
        return sent.stream()
                .filter(Parameter.Watermark.class::isInstance)
                .map(Parameter.Watermark.class::cast)
                .toList();
    }

    public boolean sendsBothBounds() {
        return bounds().stream().map(Parameter.Watermark::high).distinct().count() == 2;
    }

    public boolean sends(Parameter.Role role) {
        return sent.stream().anyMatch(parameter -> parameter instanceof Parameter.Paged paged && paged.role() == role);
    }

    /** For a statement or a path, which takes the variables that it names and no others. */
    static RequestSpec read(
            Settings settings, ZoneId zone, Set<String> unitVariables, Setting place, Set<String> named) {
        return read(settings, zone, unitVariables, Set.of(), Method.GET, variables -> {
            variables.use(place, named);
            unitVariables.stream()
                    .filter(name -> !variables.isUsed(name) && settings.allReadable())
                    .forEach(name -> place.warn("does not use {{" + name
                            + "}}, so units that differ in it ask for the same. Use it, or remove those units."));
            return List.of();
        });
    }

    /** For HTTP. The other variables are defined, and never sent by themselves. */
    static RequestSpec read(
            Settings settings, ZoneId zone, Set<String> unitVariables, Set<String> others, Method usual) {
        Setting uri = settings.get(Key.SOURCE_URI);
        Template address =
                new Template(uri.required("Give the address of the API, such as https://api.example.com/v1/calls."));
        if (uri.isSet() && !address.text().matches("(?is)https?://[^/?#\\s]+([/?#].*)?|\\{\\{.*")) {
            uri.fault(
                    "\"" + address.text()
                            + "\" is not an HTTP address. Start it with https://, or name another kind of source in source.class.");
        }
        return read(settings, zone, unitVariables, others, usual, variables -> {
            variables.use(uri, address.variables());
            settings.get(Key.HEADERS)
                    .members()
                    .values()
                    .forEach(value ->
                            variables.use(settings.get(Key.HEADERS), new Template(value.text("")).variables()));
            Setting token = settings.get(Key.AUTHENTICATION).get("token");
            variables.use(token, new Template(token.text("")).variables());
            return variables.implicit(settings.get(Key.PARAMETERS));
        });
    }

    /** The function marks the variables that are used, and gives the implicit ones. */
    private static RequestSpec read(
            Settings settings,
            ZoneId zone,
            Set<String> unitVariables,
            Set<String> others,
            Method usual,
            Function<Variables, List<String>> use) {
        Map<String, Template> headers = new LinkedHashMap<>();
        settings.get(Key.HEADERS).members().forEach((name, value) -> {
            if (!isHeaderName(name)) {
                value.fault("is not a header's name. Use letters, digits and '-'.");
            }
            headers.put(name, new Template(value.text("")));
        });
        List<Parameter> parameters = Parameters.read(
                settings.get(Key.PARAMETERS).items(),
                zone,
                settings.get(Key.SESSION_KEY).value().get("initValue"));
        IdRange idRange = idRange(settings.get(Key.SPLIT_RANGE));

        Set<String> offered = new LinkedHashSet<>();
        parameters.forEach(parameter -> offered.add(parameter.name()));
        for (String name : Stream.concat(
                        unitVariables.stream(),
                        idRange == null ? Stream.of() : Stream.of(idRange.low(), idRange.high()))
                .toList()) {
            if (!offered.add(name)) {
                // {"name": "id", "value": "{{id}}"} only says that the unit is to be sent.
                parameters = parameters.stream()
                        .filter(parameter -> !(parameter.name().equals(name) && isEcho(parameter)))
                        .toList();
                if (parameters.stream().anyMatch(parameter -> parameter.name().equals(name))) {
                    settings.get(Key.PARAMETERS)
                            .fault("\"" + name
                                    + "\" is also the name of a unit's or an id range's variable. Rename one.");
                }
            }
        }
        Variables variables = new Variables(parameters, offered, others, settings.allReadable());
        List<String> implicit = use.apply(variables);
        return new RequestSpec(
                new Template(settings.get(Key.SOURCE_URI).text("")),
                settings.get(Key.METHOD).choice(usual),
                headers,
                parameters,
                implicit,
                variables.sent(),
                idRange,
                settings.get(Key.WINDOW_END)
                        .word("exclusive", "exclusive", "inclusive")
                        .equals("inclusive"));
    }

    static boolean isHeaderName(String name) {
        return name.matches("[\\w!#$%&'*+.^`|~-]+");
    }

    private static boolean isEcho(Parameter parameter) {
        return parameter instanceof Parameter.Constant constant
                && new Template(constant.first().text()).soleVariable().equals(Optional.of(parameter.name()));
    }

    private static @Nullable IdRange idRange(Setting range) {
        if (!range.isSet()) {
            return null;
        }
        range.only("low", "high", "from", "to");
        range.get("from").required("Give the lowest id.");
        range.get("to").required("Give a number above the highest id.");
        IdRange ids = new IdRange(
                range.get("low").required("Name the variable for the first id of a part."),
                range.get("high").required("Name the variable for the id after a part's last."),
                range.get("from").whole(0, 0, Long.MAX_VALUE),
                range.get("to").whole(Long.MAX_VALUE, 0, Long.MAX_VALUE));
        if (ids.from() >= ids.to()) {
            range.fault("\"from\" is not below \"to\". Give the lowest id, and a number above the highest.");
        }
        return ids;
    }
}
