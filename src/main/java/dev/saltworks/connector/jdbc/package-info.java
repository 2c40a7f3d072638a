/** The JDBC connector: one statement with bound parameters, whose rows stream and keep their SQL types. */
package dev.saltworks.connector.jdbc;
