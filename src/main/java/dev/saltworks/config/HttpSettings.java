package dev.saltworks.config;

import dev.saltworks.connector.http.ResponseRule;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.template.Template;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rules for responses, and checks headers' names. */
public final class HttpSettings {
    private HttpSettings() {}

    /** {@code condition} is the rule's template, if it has one. */
    public static ResponseRule rule(ConfigValue rule, @Nullable Template condition, String... actions) {
        if (Stream.of("status", "header", "body", "missing", "if").noneMatch(rule.value()::has)) {
            rule.fault("has no condition, so it would match every response. Add status, header, body or missing.");
        }
        rule.get("action").required("Use one of: " + String.join(", ", actions) + ".");
        return new ResponseRule(
                statuses(rule.get("status")),
                patterns(rule.get("header"), name -> name),
                patterns(rule.get("body"), FieldPath::new),
                rule.get("missing").path(),
                condition,
                ResponseRule.Action.valueOf(
                        rule.get("action").word("fail", actions).toUpperCase(Locale.ROOT)),
                rule.get("until").isSet() ? rule.get("until").text("") : null);
    }

    public static Set<Integer> statuses(ConfigValue status) {
        return status.oneOrMany().stream()
                .map(one -> (int) one.whole(0, 100, 599))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** An object whose values are regular expressions. */
    public static <K> Map<K, Pattern> patterns(ConfigValue conditions, Function<String, K> key) {
        Map<K, Pattern> patterns = new LinkedHashMap<>();
        conditions.members().forEach((name, regex) -> {
            Pattern pattern = regex.regex();
            if (pattern != null) {
                patterns.put(key.apply(name), pattern);
            }
        });
        return patterns;
    }

    /** Returns the name, and records a fault on the setting if it is not a valid header name. */
    public static String headerName(String name, ConfigValue setting) {
        if (!name.matches("[\\w!#$%&'*+.^`|~-]+")) {
            setting.fault("is not a header's name. Use letters, digits and '-'.");
        }
        return name;
    }
}
