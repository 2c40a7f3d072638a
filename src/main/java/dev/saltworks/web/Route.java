package dev.saltworks.web;

import dev.saltworks.api.Json;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One thing to ask or to do. It is served as JSON under {@code /api}, and for a browser at the path itself.
 *
 * @param parameters by name, what each means; a name that ends in * is required
 * @param template of the page, for a GET
 * @param next where a browser goes after a POST; null for a GET
 */
record Route(
        String path,
        String summary,
        Map<String, String> parameters,
        Function<RequestParameters, Json> answer,
        String template,
        @Nullable Function<Json, String> next) {
    static final String PAGE = "Which page of the list, from 1. The answer's \"more\" says whether another follows.";

    static Route get(
            String path,
            String summary,
            Map<String, String> parameters,
            Function<RequestParameters, Json> answer,
            String template) {
        return new Route(path, summary, parameters, answer, template, null);
    }

    static Route post(
            String path,
            String summary,
            Map<String, String> parameters,
            Function<RequestParameters, Json> answer,
            Function<Json, String> next) {
        return new Route(path, summary, parameters, answer, "", next);
    }

    boolean changes() {
        return next != null;
    }
}
