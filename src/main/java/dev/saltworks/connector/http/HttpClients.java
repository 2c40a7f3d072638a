package dev.saltworks.connector.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saltworks.api.RefusedException;
import dev.saltworks.connector.FetchSuspendedException;
import dev.saltworks.connector.Network;
import dev.saltworks.connector.RequestRunner;
import dev.saltworks.settings.Setting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Response;
import okhttp3.TlsVersion;
import okhttp3.internal.connection.RealConnection;
import org.jspecify.annotations.Nullable;

/**
 * Builds a job's HTTP client and caches it for the JVM, so that connections are reused across rounds.
 *
 * @param trust the trust store's bytes in Base64, which compares by value; empty for the JVM's own
 * @param identity the key store's, likewise
 */
record HttpClients(Network network, Duration timeout, String trust, String identity) implements Serializable {
    private static final Map<HttpClients, OkHttpClient> CACHE = new ConcurrentHashMap<>();
    private static final int IDLE_CONNECTIONS = 1024;

    static HttpClients of(Network network, Duration timeout, Function<String, Optional<byte[]>> files) {
        Function<Network.@Nullable KeyFile, String> load = file -> file == null
                ? ""
                : Base64.getEncoder()
                        .encodeToString(files.apply(file.path())
                                .orElseThrow(() -> new RefusedException(Setting.TLS + ": there is no file "
                                        + file.path() + ". Check the path on the driver.")));
        return new HttpClients(network, timeout, load.apply(network.trust()), load.apply(network.identity()));
    }

    OkHttpClient get() {
        return CACHE.computeIfAbsent(this, HttpClients::build);
    }

    private OkHttpClient build() {
        OkHttpClient.Builder client = new OkHttpClient.Builder()
                .connectTimeout(timeout)
                .readTimeout(timeout)
                .writeTimeout(timeout)
                // OkHttp would carry a custom credentials header to another host.
                .followRedirects(false)
                .connectionPool(new ConnectionPool(IDLE_CONNECTIONS, 30, TimeUnit.SECONDS))
                .addNetworkInterceptor(chain -> {
                    RequestRunner runner = chain.request().tag(RequestRunner.class);
                    try {
                        if (runner != null) {
                            runner.sending();
                        }
                    } catch (FetchSuspendedException e) {
                        throw new InterruptedIOException(e.getMessage());
                    }
                    AtomicInteger sendCount = chain.request().tag(AtomicInteger.class);
                    if (sendCount != null) {
                        sendCount.incrementAndGet();
                    }
                    return chain.proceed(chain.request());
                })
                .addNetworkInterceptor(HttpClients::retireHttp10Connection);
        if (!timeout.isZero()) {
            client.addNetworkInterceptor(new RequestDeadline(timeout.multipliedBy(2)));
        }
        if (!network.proxyHost().isEmpty()) {
            client.proxy(new Proxy(
                    Proxy.Type.HTTP, InetSocketAddress.createUnresolved(network.proxyHost(), network.proxyPort())));
        }
        String proxyUser = System.getProperty("https.proxyUser", System.getProperty("http.proxyUser"));
        if (proxyUser != null) {
            String password = System.getProperty("https.proxyPassword", System.getProperty("http.proxyPassword", ""));
            client.proxyAuthenticator((route, response) -> response.request().header("Proxy-Authorization") != null
                    ? null
                    : response.request()
                            .newBuilder()
                            .header("Proxy-Authorization", okhttp3.Credentials.basic(proxyUser, password))
                            .build());
        }
        if (network.tlsVersion().equals("TLSv1.3")) {
            client.connectionSpecs(List.of(
                    new ConnectionSpec.Builder(ConnectionSpec.MODERN_TLS)
                            .tlsVersions(TlsVersion.TLS_1_3)
                            .build(),
                    ConnectionSpec.CLEARTEXT));
        }
        try {
            if (network.trust() != null || network.identity() != null) {
                configureTls(client);
            }
        } catch (GeneralSecurityException | IOException e) {
            throw new RefusedException(Setting.TLS + ": a key or trust store cannot be opened (" + e.getMessage()
                    + "). Check its password and type.");
        }
        return client.build();
    }

    /** An HTTP/1.0 server hangs up after each response without saying so, and OkHttp would send the next request there. */
    private static Response retireHttp10Connection(Interceptor.Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        if (response.protocol() == Protocol.HTTP_1_0
                && !"keep-alive".equalsIgnoreCase(response.header("Connection"))
                && chain.connection() instanceof RealConnection connection) {
            connection.noNewExchanges();
        }
        return response;
    }

    private void configureTls(OkHttpClient.Builder client) throws GeneralSecurityException, IOException {
        TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trusted.init(network.trust() == null ? null : open(network.trust(), trust));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                network.identity() == null ? null : open(network.identity(), identity),
                network.keyPassword().toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trusted.getTrustManagers(), null);
        client.sslSocketFactory(tls.getSocketFactory(), (X509TrustManager) trusted.getTrustManagers()[0]);
    }

    private static KeyStore open(Network.KeyFile file, String base64) throws GeneralSecurityException, IOException {
        byte[] bytes = Base64.getDecoder().decode(base64);
        KeyStore store = KeyStore.getInstance(file.type());
        if (!new String(bytes, ISO_8859_1).contains("-----BEGIN CERTIFICATE-----")) {
            store.load(new ByteArrayInputStream(bytes), file.password().toCharArray());
            return store;
        }
        store.load(null, null);
        for (Certificate certificate :
                CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(bytes))) {
            store.setCertificateEntry("certificate" + store.size(), certificate);
        }
        return store;
    }

    @Override
    public String toString() {
        return "clients";
    }
}
