package dev.saltworks.config.dil;

import dev.saltworks.connector.Network;
import dev.saltworks.connector.Paging;
import dev.saltworks.connector.http.HttpOptions;
import dev.saltworks.connector.http.ResponseRule;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.spec.ParameterSpec;
import dev.saltworks.spec.Template;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an HTTP API's request, its rules for responses, and its TLS and proxy settings. */
final class HttpOptionsReader {

    private HttpOptionsReader() {}

    /** {@code others} are variables that templates may use, but that are never sent implicitly. */
    static ParameterSpec parameters(
            JobProperties settings, ZoneId zone, Set<String> unitVariables, Set<String> others) {
        ConfigValue uri = settings.get(Property.SOURCE_URI);
        Template address =
                new Template(uri.required("Give the address of the API, such as https://api.example.com/v1/calls."));
        if (uri.isSet() && !address.text().matches("(?is)https?://[^/?#\\s]+([/?#].*)?|\\{\\{.*")) {
            uri.fault(
                    "\"" + address.text()
                            + "\" is not an HTTP address. Start it with https://, or name another kind of source in source.class.");
        }
        Map<String, Template> headers = headers(settings);
        return ParameterReader.read(settings, zone, unitVariables, others, variables -> {
            variables.use(uri, address.variables());
            headers.values().forEach(value -> variables.use(settings.get(Property.HEADERS), value.variables()));
            ConfigValue token = settings.get(Property.AUTHENTICATION).get("token");
            variables.use(token, new Template(token.text("")).variables());
            variables.sendUnused(settings.get(Property.PARAMETERS));
        });
    }

    static HttpOptions read(
            JobProperties settings, References references, Paging paging, HttpOptions.Method defaultMethod) {
        return new HttpOptions(
                new Template(settings.get(Property.SOURCE_URI).text("")),
                settings.get(Property.METHOD).choice(defaultMethod),
                headers(settings),
                paging,
                rules(settings),
                AuthenticationReader.read(settings, references),
                network(settings));
    }

    private static Map<String, Template> headers(JobProperties settings) {
        Map<String, Template> headers = new LinkedHashMap<>();
        settings.get(Property.HEADERS)
                .members()
                .forEach((name, value) -> headers.put(headerName(name, value), new Template(value.text(""))));
        return headers;
    }

    /** Returns the name, and records a fault on the setting if it is not a valid header name. */
    static String headerName(String name, ConfigValue setting) {
        if (!name.matches("[\\w!#$%&'*+.^`|~-]+")) {
            setting.fault("is not a header's name. Use letters, digits and '-'.");
        }
        return name;
    }

    /** The rules of {@code sw.responses}, then those that {@code ms.http.statuses} amounts to. */
    private static List<ResponseRule> rules(JobProperties settings) {
        List<ResponseRule> rules = new ArrayList<>();
        for (ConfigValue rule : settings.get(Property.RESPONSES).items()) {
            rule.only("status", "header", "body", "missing", "action", "until");
            if (Stream.of("status", "header", "body", "missing").noneMatch(rule.value()::has)) {
                rule.fault("has no condition, so it would match every response. Add status, header, body or missing.");
            }
            rule.get("action").required("Use one of: accept, empty, retry, skip, fail.");
            String action = rule.get("action").word("fail", "accept", "empty", "retry", "skip", "fail");
            rules.add(new ResponseRule(
                    statuses(rule.get("status")),
                    patterns(rule.get("header"), name -> name),
                    patterns(rule.get("body"), FieldPath::new),
                    rule.get("missing").path(),
                    ResponseRule.Action.valueOf(action.toUpperCase(Locale.ROOT)),
                    rule.get("until").isSet() ? rule.get("until").text("") : null));
        }
        ConfigValue lists = settings.get(Property.STATUSES).only("success", "warning", "error", "pagination_error");
        BiConsumer<Set<Integer>, ResponseRule.Action> byStatus = (statuses, action) -> {
            if (!statuses.isEmpty()) {
                rules.add(new ResponseRule(statuses, Map.of(), Map.of(), null, action, null));
            }
        };
        byStatus.accept(statuses(lists.get("error")), ResponseRule.Action.FAIL);
        byStatus.accept(statuses(lists.get("warning")), ResponseRule.Action.WARN);
        byStatus.accept(statuses(lists.get("pagination_error")), ResponseRule.Action.RENEW);
        Set<Integer> successes = statuses(lists.get("success"));
        successes.removeIf(status -> status < 300);
        byStatus.accept(successes, ResponseRule.Action.EMPTY);
        return List.copyOf(rules);
    }

    private static Set<Integer> statuses(ConfigValue status) {
        return status.oneOrMany().stream()
                .map(one -> (int) one.whole(0, 100, 599))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** An object whose values are regular expressions. */
    static <K> Map<K, Pattern> patterns(ConfigValue conditions, Function<String, K> key) {
        Map<K, Pattern> patterns = new LinkedHashMap<>();
        conditions.members().forEach((name, regex) -> {
            Pattern pattern = regex.regex();
            if (pattern != null) {
                patterns.put(key.apply(name), pattern);
            }
        });
        return patterns;
    }

    static Network network(JobProperties settings) {
        ConfigValue ssl = settings.get(Property.SSL)
                .only(
                        "keyStoreType",
                        "keyStorePath",
                        "keyStorePassword",
                        "keyPassword",
                        "trustStorePath",
                        "trustStorePassword",
                        "connectionTimeoutSeconds",
                        "socketTimeoutSeconds",
                        "version");
        ConfigValue host = settings.get(Property.PROXY_HOST);
        if (host.isSet()) {
            settings.get(Property.PROXY_PORT).required("Give the proxy's port.");
        }
        return new Network(
                keyFile(ssl, "trustStore"),
                keyFile(ssl, "keyStore"),
                ssl.get("keyPassword").text(ssl.get("keyStorePassword").text("")),
                ssl.get("version").word("TLSv1.2", "TLSv1.2", "TLSv1.3"),
                host.text("").replaceFirst("^https?://", ""),
                (int) settings.get(Property.PROXY_PORT).whole(0, 1, 65_535));
    }

    private static Network.@Nullable KeyFile keyFile(ConfigValue ssl, String store) {
        String path = ssl.get(store + "Path").text("");
        return path.isEmpty()
                ? null
                : new Network.KeyFile(
                        path,
                        ssl.get(store + "Type").text("pkcs12"),
                        ssl.get(store + "Password").text(""));
    }
}
