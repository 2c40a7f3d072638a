package dev.saltworks.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Template;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** Fills the variables of an address, each escaped for the part of the address that it stands in. */
final class UrlTemplate {
    private static final Pattern PAIR = Pattern.compile("(?<=[?&])[^=&?]+=" + Template.VARIABLE.pattern() + "(?:&|$)");

    private UrlTemplate() {}

    /**
     * Renders the template as a URL.
     *
     * @param raw whether values go in as they are, which {@code GET_XE} asks for
     */
    static HttpUrl of(Template template, RequestVariables variables, boolean raw) {
        // "cursor={{cursor}}" is left out while there is no cursor.
        String text = PAIR.matcher(template.text())
                .replaceAll(
                        pair -> variables.value(pair.group(1)) == null ? "" : Matcher.quoteReplacement(pair.group()))
                .replaceFirst("[?&]$", "");
        StringBuilder address = new StringBuilder();
        Matcher variable = Template.VARIABLE.matcher(text);
        while (variable.find()) {
            variable.appendReplacement(address, "");
            String name = variable.group(1);
            String value = variables.text(name);
            if (address.indexOf("?") >= 0) {
                address.append(value == null ? "" : raw ? value.replace("#", "%23") : encode(value));
            } else if (value == null || value.isEmpty()) {
                throw new FailedException(Setting.URL + ": {{" + name + "}} has no value, and stands in the address's"
                        + " path. Give it one, or filter such units out.");
            } else {
                // A variable that opens the template is the address itself.
                address.append(raw || address.isEmpty() ? value : beforeQuery(name, value, address));
            }
        }
        HttpUrl url = HttpUrl.parse(variable.appendTail(address).toString());
        if (url == null) {
            throw new FailedException(
                    Setting.URL + ": \"" + address + "\" is not an HTTP address. Check its host and port.");
        }
        return url;
    }

    private static String beforeQuery(String name, String value, StringBuilder before) {
        boolean inHost = before.indexOf("/", before.indexOf("//") + 2) < 0;
        if (inHost ? !value.matches("[\\p{Alnum}._-]+") : value.matches("\\.\\.?")) {
            throw new FailedException(
                    Setting.URL + ": {{" + name + "}} is \"" + value + "\", which would lead to another "
                            + (inHost ? "host" : "path") + ". Remove that value, or send it in the query.");
        }
        return encode(value);
    }

    private static String encode(String value) {
        return URLEncoder.encode(value, UTF_8).replace("+", "%20");
    }
}
