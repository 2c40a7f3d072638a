package dev.saltworks.connector.jdbc;

import dev.saltworks.connector.Connector;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.connector.Paging;
import io.javalin.http.Context;
import java.time.Duration;

/**
 * A statement on a database. Text that is not given is empty.
 *
 * @param timeout the network read timeout; zero for no limit
 */
public record JdbcOptions(
        String url, SqlText statement, String user, String password, Names names, Duration timeout, Paging paging)
        implements ConnectorFactory {
    /** What is done to the columns' names. */
    public enum Names {
        NONE,
        TOLOWER,
        TOUPPER
    }

    @Override
    public String toString() {
        return "database";
    }

    @Override
    public Capabilities capabilities() {
        return paging.capabilities(true);
    }

    @Override
    public Connector create(Context context) {
        return new JdbcConnector(context.spec(), this, context.firstRun());
    }
}
