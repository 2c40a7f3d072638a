package dev.saltworks.connector.jdbc;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Secrets;
import dev.saltworks.connector.RequestFailedException;
import dev.saltworks.connector.RetryableException;
import dev.saltworks.settings.Setting;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.apache.commons.lang3.function.FailableFunction;
import org.jspecify.annotations.Nullable;

/** One read-only connection, made at its first query and again after any failure. */
final class JdbcSession implements AutoCloseable {
    static final String NO_DRIVER = Setting.URL
            + ": no JDBC driver takes this address. Check its form; a driver other than PostgreSQL's comes by --jars, or SALTWORKS_CLASSPATH.";

    private static final int FETCH_SIZE = 2_000;

    /** SQL states of a lost connection, a rolled-back transaction, too many connections, and a server that restarts. */
    private static final Pattern TRANSIENT_STATES = Pattern.compile("(08|40|57P0).*|53300");

    private final JdbcOptions database;
    private final ZoneId zone;
    private final Secrets secrets;
    private final boolean postgres;
    private volatile @Nullable Connection connection;

    JdbcSession(JdbcOptions database, ZoneId zone, Secrets secrets) {
        this.database = database;
        this.zone = zone;
        this.secrets = secrets;
        this.postgres = database.url().startsWith("jdbc:postgresql:");
    }

    /** DriverManager would not see the jars that Spark adds. */
    static Optional<Driver> driverFor(String url) {
        for (ClassLoader loader :
                Arrays.asList(Thread.currentThread().getContextClassLoader(), JdbcSession.class.getClassLoader())) {
            for (ServiceLoader.Provider<Driver> provider :
                    ServiceLoader.load(Driver.class, loader).stream().toList()) {
                try {
                    Driver driver = provider.get();
                    if (driver.acceptsURL(url)) {
                        return Optional.of(driver);
                    }
                } catch (SQLException | ServiceConfigurationError e) {
                    // Some other database's driver that does not work here.
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Runs a statement in a transaction of its own, which is rolled back.
     *
     * @param maxRows 0 for all
     * @throws RetryableException if trying again may help
     */
    <T> T query(BoundSql sql, int maxRows, FailableFunction<ResultSet, T, SQLException> reader) {
        Connection open = connection == null ? connect() : connection;
        try {
            try (PreparedStatement statement = open.prepareStatement(sql.text())) {
                // MySQL's driver streams only for this one size.
                statement.setFetchSize(database.url().startsWith("jdbc:mysql:") ? Integer.MIN_VALUE : FETCH_SIZE);
                statement.setMaxRows(maxRows);
                sql.bind(statement, postgres);
                try (ResultSet rows = statement.executeQuery()) {
                    return reader.apply(rows);
                }
            } finally {
                endTransaction(open);
            }
        } catch (SQLException e) {
            close();
            throw isTransient(e)
                    ? new RetryableException(
                            RequestFailedException.Kind.UNAVAILABLE, "The query broke off (" + message(e) + ").")
                    : new FailedException(
                            Setting.STATEMENT + ": the database refused it (" + message(e)
                                    + "). Each variable is sent as one value, so none can be a name or a part of the statement.");
        }
    }

    private void endTransaction(Connection open) {
        try {
            open.rollback();
        } catch (SQLException e) {
            close(); // Whatever was read is whole.
        }
    }

    private Connection connect() {
        Properties login = new Properties();
        login.putAll(Map.of("user", database.user(), "password", database.password()));
        login.values().removeIf(""::equals);
        if (postgres) {
            login.putAll(Map.of("ApplicationName", "Saltworks", "tcpKeepAlive", "true", "loginTimeout", "60"));
            // From a statement's fifth run on, the driver would spell some types its own way, and drop a time's offset.
            login.setProperty("prepareThreshold", "0");
        }
        try {
            Connection opened = driverFor(database.url())
                    .orElseThrow(() -> new FailedException(NO_DRIVER))
                    .connect(database.url(), login);
            connection = opened;
            setUp(opened);
            return opened;
        } catch (SQLException e) {
            close();
            String text = Setting.URL + ": the database gave no connection (" + message(e) + "). Check the address, "
                    + Setting.USER + " and " + Setting.PASSWORD + ".";
            throw isTransient(e)
                    ? new RetryableException(RequestFailedException.Kind.UNREACHABLE, text)
                    : new FailedException(text);
        }
    }

    private void setUp(Connection opened) throws SQLException {
        if (!database.timeout().isZero()) {
            opened.setNetworkTimeout(Runnable::run, (int) database.timeout().toMillis());
        }
        if (postgres) {
            // The driver would take the JVM's zone for bounds that name none. PostgreSQL reads an offset as POSIX does,
            // with the sign reversed.
            try (PreparedStatement statement = opened.prepareStatement("SELECT set_config('TimeZone', ?, false)")) {
                statement.setString(
                        1,
                        zone.normalized() instanceof ZoneOffset offset
                                ? "UTC"
                                        + ZoneOffset.ofTotalSeconds(-offset.getTotalSeconds())
                                                .getId()
                                                .replace("Z", "")
                                : zone.getId());
                statement.execute();
            }
        }
        try {
            opened.setReadOnly(true);
        } catch (SQLException e) {
            // It is a hint, which some drivers refuse. The transaction is rolled back in any case.
        }
        opened.setAutoCommit(false);
    }

    private static boolean isTransient(SQLException e) {
        return e instanceof SQLTransientException
                || e instanceof SQLRecoverableException
                || TRANSIENT_STATES.matcher(String.valueOf(e.getSQLState())).matches();
    }

    private String message(SQLException e) {
        return secrets.redact(String.valueOf(e.getMessage()))
                .replaceAll("\\s+", " ")
                .strip();
    }

    /** Cancels the running query. Any thread may call it. */
    void abort() {
        Connection open = connection;
        try {
            if (open != null) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            // The query then runs to its end, and is not waited for.
        }
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            // It is broken, and so as good as closed.
        }
    }
}
