package dev.saltworks.connector.http;

import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Network;
import dev.saltworks.connector.Paging;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.spec.Template;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;

/** An HTTP API's address, credentials and paging, and what its responses mean. */
public record HttpOptions(
        Template uri,
        Method method,
        Map<String, Template> headers,
        Paging paging,
        List<ResponseRule> rules,
        Authentication authentication,
        Network network)
        implements ConnectorFactory {
    public enum Method {
        GET,
        /** A GET whose variables are not encoded. */
        GET_XE,
        POST,
        PUT,
        PATCH,
        DELETE;

        public boolean hasBody() {
            return this == POST || this == PUT || this == PATCH;
        }
    }

    static HttpOptions of(StreamSpec spec) {
        return (HttpOptions) spec.connector();
    }

    @Override
    public Capabilities capabilities() {
        return paging.capabilities(true);
    }

    @Override
    public HttpConnector create(Context context) {
        return new HttpConnector(context);
    }

    @Override
    public String toString() {
        return "HTTP";
    }
}
