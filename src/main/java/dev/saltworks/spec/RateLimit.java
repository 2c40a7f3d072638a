package dev.saltworks.spec;

import java.io.Serializable;

/**
 * How hard a source may be asked, by all streams and over the whole cluster.
 *
 * @param perSecond requests a second; infinite for no limit
 */
public record RateLimit(int connections, double perSecond) implements Serializable {}
