package dev.saltworks.web;

import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Generates the OpenAPI document from the routes that the server registers. */
final class OpenApi {
    private static final String SUCCESS = "What the summary names, with status, warnings and errors.";
    private static final String FAILURE =
            "A refusal (400, 401, 403, 413), nothing of that name (404) or a failure (500), with the cause in errors.";
    private static final Json RESPONSES = Json.object()
            .with("200", content(Json.object()).with("description", SUCCESS))
            .with("default", content(Json.object()).with("description", FAILURE));

    private OpenApi() {}

    static Json of(List<Route> routes) {
        Map<String, Json> paths = new LinkedHashMap<>();
        routes.forEach(route -> paths.merge(
                "/api" + route.path(),
                Json.object().with(route.isPost() ? "post" : "get", operation(route)),
                Json::withAll));
        Json bearer = Json.object().with("type", "http").with("scheme", "bearer");
        return Json.object()
                .with("openapi", "3.0.3")
                .with("info", Json.object().with("title", "Saltworks").with("version", "0.1.0"))
                .with("paths", paths)
                .with("components", Map.of("securitySchemes", Map.of("token", bearer)))
                .with("security", List.of(Map.of(), Map.of("token", List.of())));
    }

    private static Json operation(Route route) {
        List<Json> parameters = new ArrayList<>();
        Map<String, Json> members = new LinkedHashMap<>();
        route.parameters().forEach((marked, description) -> {
            String name = marked.replace("*", "");
            boolean inPath = route.path().contains("{" + name + "}");
            Json schema = Json.object()
                    .with("type", description.endsWith("as an object") ? "object" : "string")
                    .with("description", description);
            if (route.isPost() && !inPath) {
                members.put(name, schema);
            } else {
                parameters.add(Json.object()
                        .with("name", name)
                        .with("in", inPath ? "path" : "query")
                        .with("required", marked.endsWith("*"))
                        .with("schema", schema));
            }
        });
        Json operation = Json.object()
                .with("summary", route.summary())
                .with("parameters", parameters)
                .with("responses", RESPONSES);
        List<String> required = members.keySet().stream()
                .filter(name -> route.parameters().containsKey(name + "*"))
                .toList();
        Json body = Json.object().with("properties", members);
        return route.isPost()
                ? operation.with(
                        "requestBody",
                        content(required.isEmpty() ? body : body.with("required", required))
                                .with("required", true))
                : operation;
    }

    private static Json content(Json schema) {
        return Json.object()
                .with("content", Map.of("application/json", Map.of("schema", schema.with("type", "object"))));
    }
}
