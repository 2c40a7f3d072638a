/** The connector interface, and what all connectors share: rate limiting, retries and request variables. No Spark. */
package dev.saltworks.connector;
