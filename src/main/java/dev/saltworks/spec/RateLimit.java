package dev.saltworks.spec;

import java.io.Serializable;

/**
 * The limits on requests to a source, shared by all streams and the whole cluster.
 *
 * @param perSecond requests a second; infinite for no limit
 */
public record RateLimit(int connections, double perSecond) implements Serializable {}
