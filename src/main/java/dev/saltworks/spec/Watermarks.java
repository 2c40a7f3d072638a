package dev.saltworks.spec;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * The range of time to load, and the units that are listed in the job.
 *
 * @param timed whether the job gave the range itself
 * @param units each unit watermark's values; several watermarks give their cross product
 */
public record Watermarks(Bound from, Bound to, boolean timed, List<List<Map<String, String>>> units)
        implements Serializable {}
