package dev.saltworks.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lets a request through only by a known name, with the token if there is one, and for a change only from this site. */
final class AccessFilter {
    static final String LOGIN = "/login";

    private static final String COOKIE = "saltworks";

    private final Access access;
    private final String session = UUID.randomUUID().toString();
    private final String formKey = UUID.randomUUID().toString();

    /** A request that goes no further. */
    static final class Denied extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final int code;

        Denied(int code, String message) {
            super(message);
            this.code = code;
        }
    }

    AccessFilter(Access access) {
        this.access = access;
    }

    /** Every form sends it back. Another site cannot read it. */
    String formKey() {
        return formKey;
    }

    void check(Context request) {
        request.header(
                        "Content-Security-Policy",
                        "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'")
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        String host = Objects.toString(request.header("Host"), "");
        if (!access.knows(host)) {
            throw new Denied(403, "The console is not known by this name. Start it with --allow-host NAME.");
        }
        boolean open = access.token().isEmpty()
                || request.path().equals(LOGIN)
                || request.path().matches("/static/\\w+\\.\\w+");
        if (!open
                && !same(session, request.cookie(COOKIE))
                && !same("Bearer " + access.token(), request.header("Authorization"))) {
            throw new Denied(401, "The console needs its token. A program sends it as Authorization: Bearer TOKEN.");
        }
        if (request.method().name().equals("POST")) {
            checkChange(request, host);
        }
    }

    /** A browser sends JSON to another site only if that allows it, and this one never does. */
    private void checkChange(Context request, String host) {
        String origin = request.header("Origin");
        boolean foreign =
                origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host);
        if (request.path().startsWith("/api/")) {
            if (foreign || !Objects.toString(request.contentType(), "").matches("(?i)application/json(;.*)?")) {
                throw new Denied(403, "A change must come from this site, with Content-Type: application/json.");
            }
        } else if (foreign || !same(formKey, request.formParam("formKey"))) {
            throw new Denied(403, "The form is not from this console as it runs now. Load its page again.");
        }
    }

    void logIn(Context request) {
        if (!same(access.token(), request.formParam("token"))) {
            throw new Denied(401, "That is not the token.");
        }
        request.header(
                "Set-Cookie",
                COOKIE + "=" + session + "; Path=/; HttpOnly; SameSite=Lax"
                        + (Objects.toString(request.header("Origin"), "").startsWith("https:") ? "; Secure" : ""));
    }

    private static boolean same(String secret, @Nullable String given) {
        return given != null && MessageDigest.isEqual(secret.getBytes(UTF_8), given.getBytes(UTF_8));
    }
}
