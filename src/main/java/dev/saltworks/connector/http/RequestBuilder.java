package dev.saltworks.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.connector.Credentials;
import dev.saltworks.connector.Paging;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.connector.http.HttpOptions.Method;
import dev.saltworks.spec.EgressSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import okhttp3.FormBody;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Builds the request for one page. The job's headers and credentials go to the job's own origin, and to no other. */
final class RequestBuilder {
    private static final String FORM = "application/x-www-form-urlencoded";

    private final HttpOptions options;
    private final Credentials credentials;

    private final RequestVariables variables;
    private final Map<String, Object> implicit = new LinkedHashMap<>();
    private final HttpUrl baseUrl;
    private final @Nullable List<Json> arrayBody;
    private final @Nullable Payload payload;

    /** The rows that a request delivers. */
    record Payload(EgressSpec egress, List<Json> rows) {}

    RequestBuilder(RequestVariables variables, @Nullable Payload payload) {
        this.variables = variables;
        this.payload = payload;
        this.options = HttpOptions.of(variables.spec());
        this.credentials = variables.credentials();
        variables.spec().parameters().implicit().forEach(name -> implicit.computeIfAbsent(name, variables::value));
        boolean raw = options.method() == Method.GET_XE;
        HttpUrl.Builder url = UrlTemplate.of(options.uri(), variables, raw).newBuilder();
        this.arrayBody = payload == null ? null : addRows(payload.egress(), payload.rows());
        if (!options.method().hasBody() || arrayBody != null) {
            forEachParameter(raw ? url::addEncodedQueryParameter : url::addQueryParameter);
        }
        this.baseUrl = url.build();
    }

    /** Puts the rows into the body, or returns them if the body is to be just their array. */
    private @Nullable List<Json> addRows(EgressSpec egress, List<Json> rows) {
        if (!egress.batched()) {
            rows.get(0).members().forEach((name, value) -> implicit.put(name, value.isArray() ? value.items() : value));
        } else if (egress.field().isEmpty()) {
            return rows;
        } else {
            implicit.put(egress.field(), Json.of(rows));
        }
        return null;
    }

    RequestVariables variables() {
        return variables;
    }

    @Nullable
    String text(String variable) {
        return variables.text(variable);
    }

    /** An array repeats its name, and an object is sent as JSON. */
    private void forEachParameter(BiConsumer<String, String> add) {
        implicit.forEach((name, value) -> (value instanceof List<?> items ? items : List.of(value))
                .forEach(item -> add.accept(name, Json.of(item).text(""))));
    }

    Request first() {
        String next = options.paging().style() == Paging.Style.NEXT_URL
                ? variables.at().token()
                : null;
        return to(
                next == null
                        ? baseUrl
                        : withApiKey(HttpUrl.get(credentials.secrets().unmask(next))),
                true);
    }

    /** An API key in the query is a credential too, and a next address may leave it out. */
    private HttpUrl withApiKey(HttpUrl next) {
        HttpUrl.Builder url = next.newBuilder();
        for (String name : isSameOrigin(next) ? baseUrl.queryParameterNames() : Set.<String>of()) {
            String value = baseUrl.queryParameter(name);
            if (value != null
                    && credentials.secrets().redact(value).equals("***")
                    && next.queryParameter(name) == null) {
                url.addQueryParameter(name, value);
            }
        }
        return url.build();
    }

    /**
     * The request for an address.
     *
     * @param sameMethod false to follow a redirect with a GET
     */
    Request to(HttpUrl url, boolean sameMethod) {
        // Set explicitly, so that OkHttp does not gunzip the body. Our decoder does, and limits the compression ratio.
        Headers.Builder headers = new Headers.Builder()
                .set("Accept-Encoding", variables.spec().decoding().dump() == null ? "gzip" : "identity")
                .set("User-Agent", "Saltworks");
        RequestBody body = null;
        if (isSameOrigin(url)) {
            options.headers().forEach((name, value) -> set(headers, name, variables.render(value)));
            authorize(headers);
            if (payload != null) {
                set(headers, payload.egress().idempotencyHeader(), requireNonNull(variables.text(EgressSpec.BATCH)));
            }
            body = sameMethod && options.method().hasBody() ? body(headers.get("Content-Type")) : null;
        }
        String method = body != null || (sameMethod && isSameOrigin(url) && options.method() == Method.DELETE)
                ? options.method().name()
                : "GET";
        return new Request.Builder()
                .url(url)
                .headers(headers.build())
                .method(method, body)
                .build();
    }

    private boolean isSameOrigin(HttpUrl url) {
        boolean upgraded = url.isHttps() && !baseUrl.isHttps() && url.port() == 443 && baseUrl.port() == 80;
        return url.host().equals(baseUrl.host())
                && (upgraded || (url.scheme().equals(baseUrl.scheme()) && url.port() == baseUrl.port()));
    }

    private void authorize(Headers.Builder headers) {
        if (options.authentication() instanceof Authentication.Header header) {
            set(headers, header.name(), header.scheme() + header.encode(variables.render(header.token())));
        } else if (!credentials.token().isEmpty()) {
            set(headers, "Authorization", "Bearer " + credentials.token());
        } else if (!baseUrl.username().isEmpty()) {
            set(headers, "Authorization", okhttp3.Credentials.basic(baseUrl.username(), baseUrl.password(), UTF_8));
        }
    }

    private static void set(Headers.Builder headers, String name, String value) {
        if (value.chars().anyMatch(c -> Character.isISOControl(c) && c != '\t')) {
            throw new FailedException("The value of the header " + name + " holds a line break or another control"
                    + " character, which a header cannot carry. Remove it, or send the value elsewhere.");
        }
        headers.removeAll(name).addUnsafeNonAscii(name, value);
    }

    private RequestBody body(@Nullable String contentType) {
        if (arrayBody == null
                && contentType != null
                && contentType.toLowerCase(Locale.ROOT).startsWith(FORM)) {
            FormBody.Builder form = new FormBody.Builder();
            forEachParameter(form::add);
            return form.build();
        }
        return RequestBody.create(
                content().toString().getBytes(UTF_8),
                MediaType.parse(contentType == null ? "application/json" : contentType));
    }

    private Json content() {
        return Json.of(arrayBody == null ? implicit : arrayBody);
    }

    /** For a message: the method and the address, without secrets. */
    String label(Request request) {
        HttpUrl.Builder url =
                request.url().newBuilder().username("").password("").query(null);
        // A signed link to another host carries its own secrets in the query.
        for (int i = 0; isSameOrigin(request.url()) && i < request.url().querySize(); i++) {
            String value = request.url().queryParameterValue(i);
            url.addQueryParameter(
                    request.url().queryParameterName(i),
                    value == null ? null : credentials.secrets().redact(value));
        }
        return credentials
                .secrets()
                .redact(request.method() + " " + url.build().toString().replace("%3A", ":"));
    }

    Json describe() {
        Request request = first();
        Map<String, String> headers = new LinkedHashMap<>();
        request.headers().names().forEach(name -> headers.put(name, String.valueOf(request.header(name))));
        headers.computeIfPresent("Authorization", (name, value) -> value.replaceFirst("(^\\S+ )?.*", "$1***"));
        return credentials
                .secrets()
                .redact(Json.object()
                        .with("method", request.method())
                        .with("url", label(request).substring(request.method().length() + 1))
                        .with("headers", headers)
                        .with("body", options.method().hasBody() ? content() : null));
    }
}
