package dev.saltworks.spec;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A file, folder or asset whose rows become units, or whose first row brings credentials.
 *
 * @param filters a row is used only if each of these fields matches its pattern in full
 */
public record SecondaryInput(String path, List<String> fields, Map<String, Pattern> filters, boolean activation)
        implements Serializable {}
