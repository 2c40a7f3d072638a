package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.connector.http.Authentication;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.spec.Template;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code ms.authentication}, {@code sw.oauth2} and the user name and password. */
final class AuthenticationReader {
    private AuthenticationReader() {}

    static Authentication read(JobProperties settings, References references) {
        ConfigValue header = settings.get(Property.AUTHENTICATION).only("method", "encryption", "header", "token");
        ConfigValue oauth2 = settings.get(Property.OAUTH2);
        boolean byHeader = !header.value().members().isEmpty();
        if (oauth2.isSet()) {
            if (byHeader) {
                oauth2.fault("ms.authentication is set too. Keep one of the two.");
            }
            return oauth2(oauth2, references);
        }
        return byHeader || settings.get(Property.USERNAME).isSet()
                ? header(header, settings)
                : new Authentication.None();
    }

    private static Authentication header(ConfigValue setting, JobProperties settings) {
        String user = settings.get(Property.USERNAME).text("");
        boolean byToken = setting.get("token").isSet();
        if (!byToken && user.isEmpty() && settings.allReadable()) {
            setting.fault("has no token. Give \"token\", or source.conn.username and source.conn.password.");
        }
        String token = byToken
                ? setting.get("token").text("")
                : user + ":" + settings.get(Property.PASSWORD).value().text("");
        if (token.contains("ENC(")) {
            (byToken ? setting : settings.get(Property.PASSWORD))
                    .fault("Gobblin's ENC(...) is not decrypted. Refer to the secret as ${env:NAME} or ${file:URI}.");
        }
        String method = setting.get("method").word(byToken ? "bearer" : "basic", "basic", "bearer", "oauth", "custom");
        boolean plainPair = method.equals("basic") && token.contains(":");
        boolean base64 = setting.get("encryption")
                .word(plainPair ? "base64" : "none", "base64", "none")
                .equals("base64");
        String name = HttpOptionsReader.headerName(setting.get("header").text("Authorization"), setting.get("header"));
        String scheme = Map.of("basic", "Basic ", "bearer", "Bearer ", "oauth", "OAuth ")
                .getOrDefault(method, "");
        return new Authentication.Header(name, scheme, new Template(token), base64);
    }

    private static Authentication oauth2(ConfigValue setting, References references) {
        setting.only(
                "tokenUrl",
                "clientId",
                "clientSecret",
                "clientAuth",
                "refreshToken",
                "scope",
                "serviceAccount",
                "subject");
        Json account = account(setting.get("serviceAccount"));
        Authentication.Jwt jwt = account.isObject() ? jwt(setting, account) : null;
        String tokenUrl = setting.get("tokenUrl").text(account.get("token_uri").text(""));
        if (!tokenUrl.matches("(?i)https?://[^/\\s]+.*")) {
            setting.get("tokenUrl").fault("is missing, or not an HTTP address. Give the token endpoint.");
        }
        String refreshToken = setting.get("refreshToken").text("");
        if (!setting.get("serviceAccount").isSet() && refreshToken.isEmpty()) {
            setting.get("clientId").required("Give the client's id, a refreshToken or a serviceAccount.");
        }
        ConfigValue scope = setting.get("scope");
        return new Authentication.OAuth2(
                tokenUrl,
                setting.get("clientId").text(""),
                setting.get("clientSecret").text(""),
                setting.get("clientAuth").word("body", "body", "basic").equals("basic"),
                scope.value().isArray() ? String.join(" ", scope.names()) : scope.text(""),
                refreshToken,
                references.fileOf(refreshToken),
                jwt);
    }

    private static Json account(ConfigValue account) {
        try {
            Json parsed = account.value().isText() ? Json.parse(account.value().text()) : account.value();
            if (parsed.isNull() || (parsed.has("client_email") && parsed.has("private_key"))) {
                return parsed;
            }
        } catch (IllegalArgumentException e) {
            // Reported below, in words that do not quote the key.
        }
        account.fault("is not a service account's JSON key, with client_email and private_key. Give the key file as"
                + " ${file:PATH}.");
        return Json.NULL;
    }

    private static Authentication.@Nullable Jwt jwt(ConfigValue setting, Json account) {
        try {
            String base64 = account.get("private_key").text().replaceAll("-----[A-Z ]+-----|\\s", "");
            PrivateKey key = KeyFactory.getInstance("RSA")
                    .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(base64)));
            return new Authentication.Jwt(
                    account.get("client_email").text(),
                    setting.get("subject").text(""),
                    account.get("private_key_id").text(""),
                    key);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            setting.get("serviceAccount")
                    .fault("its private_key is not an RSA key in PKCS #8 (BEGIN PRIVATE KEY). Download a new key.");
            return null;
        }
    }
}
