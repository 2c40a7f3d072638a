package dev.saltworks.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.input.Text;
import dev.saltworks.monitor.Metrics;
import dev.saltworks.runtime.Launcher;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Serves the routes, as pages and as JSON. */
public final class WebConsole implements AutoCloseable {
    private static final String METRICS = "/metrics";
    private static final long MAX_BODY = 64 * 1024;
    /** How an error begins when what was asked for does not exist. A result has messages, and no kinds of error. */
    private static final Pattern NOT_FOUND = Pattern.compile("There is no|[^\"]* has no revision \\d");

    private static final Map<String, String> STATIC_FILES =
            Map.of("console.css", "text/css", "console.js", "text/javascript", "icon.svg", "image/svg+xml");

    private final Services services;
    private final Access access;
    private final AccessFilter accessFilter;
    private final PageRenderer pages = new PageRenderer();
    private final Javalin server;
    private final IndexSync index;
    private final FormReplies formReplies = new FormReplies();

    private WebConsole(Services services, Access access) {
        this.services = services;
        this.access = access;
        this.index = new IndexSync(services);
        this.accessFilter = new AccessFilter(access);
        this.server = Javalin.create(this::configure);
    }

    public static WebConsole start(Services services, Access access) {
        WebConsole console = new WebConsole(services, access);
        try {
            console.server.start(access.host(), access.port());
        } catch (JavalinException e) {
            throw new RefusedException("The console cannot listen on " + access
                    + ". Another program may have that port; choose one with --port.");
        }
        console.index.start();
        return console;
    }

    /** Has this run after each sync of the index. */
    public void watch(Runnable check) {
        index.watch(check);
    }

    public String address() {
        return "http://" + (access.host().contains(":") ? "[" + access.host() + "]" : access.host()) + ":"
                + server.port();
    }

    private void configure(JavalinConfig config) {
        StatusRoutes status = new StatusRoutes(services, index::awaitFirst);
        List<Route> routes = Stream.of(
                        status.all(),
                        new LakeRoutes(services).all(),
                        new JobRoutes(services).all(),
                        new PipelineRoutes(services).all())
                .flatMap(List::stream)
                .toList();
        config.startup.showJavalinBanner = false;
        config.http.maxRequestSize = MAX_BODY;
        config.routes.before(accessFilter::check);
        config.routes.exception(
                AccessFilter.Denied.class, (e, request) -> refuse(request, e.code, String.valueOf(e.getMessage())));
        config.routes.exception(HttpResponseException.class, (e, request) -> {
            String message = e.getStatus() == 413
                    ? "The request is over 64 KB. Send less."
                    : "There is no such page. /api/openapi.json lists the routes.";
            refuse(request, e.getStatus(), message);
        });
        config.routes.get("/", request -> request.redirect("/overview"));
        config.routes.get(AccessFilter.LOGIN, request -> {
            if (accessFilter.isSignedIn(request)) {
                request.redirect(AccessFilter.destination(request));
            } else {
                html(request, "login", Json.object().with("next", AccessFilter.destination(request)));
            }
        });
        config.routes.post(AccessFilter.LOGIN, request -> {
            accessFilter.logIn(request);
            request.redirect(AccessFilter.destination(request), HttpStatus.SEE_OTHER);
        });
        config.routes.post("/logout", request -> {
            accessFilter.logOut(request);
            request.redirect(AccessFilter.LOGIN, HttpStatus.SEE_OTHER);
        });
        config.routes.get(AccessFilter.HEALTH, request -> {
            Json result = Launcher.result(status::health);
            // It needs no token, and so says nothing of the cause.
            json(
                    request.status(Launcher.exitCode(result) == 0 ? 200 : 503),
                    Json.object().with("status", Launcher.exitCode(result) == 0 ? "ok" : "failed"));
        });
        config.routes.get(
                METRICS, request -> request.contentType(Metrics.CONTENT_TYPE).result(status.metrics()));
        config.routes.get(
                "/api/openapi.json",
                request -> request.contentType("application/json")
                        .result(OpenApi.of(routes).pretty()));
        STATIC_FILES.forEach((name, type) -> config.routes.get(
                "/static/" + name,
                request -> request.contentType(type)
                        .result(requireNonNull(WebConsole.class.getResourceAsStream("static/" + name)))));
        for (Route route : routes) {
            HandlerType method = route.isPost() ? HandlerType.POST : HandlerType.GET;
            Handler handler = request -> serve(route, request);
            config.routes.addHttpHandler(method, "/api" + route.path(), handler);
            config.routes.addHttpHandler(method, route.path(), handler);
        }
    }

    private static boolean isApi(Context request) {
        return request.path().startsWith("/api/");
    }

    private void serve(Route route, Context request) {
        Map<String, String> given = new HashMap<>();
        (route.isPost() ? request.formParamMap() : request.queryParamMap())
                .forEach((name, values) -> values.stream().findFirst().ifPresent(value -> given.put(name, value)));
        String body = (route.isPost() && isApi(request)) ? request.body() : "";
        Supplier<Json> work = () -> Launcher.result(() -> {
            Json values = body.isBlank() ? Json.of(given) : Text.json("The body", body);
            RequestParameters params = new RequestParameters(values.withAll(Json.of(request.pathParamMap())));
            return Json.object().with("answer", route.handler().apply(params));
        });
        Json answer = route.isPost() && !isApi(request) ? formReplies.once(request.path(), given, work) : work.get();
        if (Launcher.exitCode(answer) != 0) {
            fail(request, httpStatus(answer), answer);
        } else if (isApi(request)) {
            json(request, Launcher.result(() -> answer.get("answer")));
        } else if (route.redirect() != null) {
            request.redirect(route.redirect().apply(answer.get("answer")), HttpStatus.SEE_OTHER);
        } else {
            html(request, route.template(), answer.get("answer").with("asked", given));
        }
    }

    private static int httpStatus(Json failure) {
        if (NOT_FOUND.matcher(failure.get("errors").items().get(0).text()).lookingAt()) {
            return 404;
        }
        return failure.get("status").text().equals("refused") ? 400 : 500;
    }

    private void refuse(Context request, int code, String message) {
        fail(request, code, Launcher.refused(message));
    }

    private void fail(Context request, int code, Json result) {
        request.status(code);
        if (isApi(request)) {
            json(request, result);
        } else if (access.allowsHost(Objects.toString(request.header("Host"), ""))) {
            html(
                    request,
                    code == 401 ? "login" : "error",
                    result.with("posted", request.method().name().equals("POST"))
                            .with("next", AccessFilter.destination(request)));
        } else {
            request.contentType("text/plain")
                    .result(result.get("errors").items().get(0).text());
        }
    }

    private static void json(Context request, Json content) {
        request.contentType("application/json").result(content.toString().getBytes(UTF_8));
    }

    private void html(Context request, String template, Json content) {
        request.contentType("text/html; charset=utf-8")
                .result(pages.render(
                                template,
                                content.with("formKey", accessFilter.formKey())
                                        .with("formId", UUID.randomUUID())
                                        .with(
                                                "signedIn",
                                                !access.token().isEmpty() && accessFilter.isSignedIn(request)))
                        .getBytes(UTF_8));
    }

    @Override
    public void close() {
        server.stop();
        index.close();
    }
}
