package dev.saltworks.config.dil;

import java.util.LinkedHashSet;
import java.util.Set;

/** The faults and warnings of one job, gathered so that they are reported together. */
final class Findings {
    final Set<String> faults = new LinkedHashSet<>();
    final Set<String> warnings = new LinkedHashSet<>();
}
