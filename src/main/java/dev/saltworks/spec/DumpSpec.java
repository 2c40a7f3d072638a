package dev.saltworks.spec;

import dev.saltworks.template.Template;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where responses or files are stored as they are, instead of being parsed.
 *
 * @param name within the folder; null for a file's own path below the job's first folder
 * @param permission in octal; empty to leave it to the file system
 */
public record DumpSpec(String folder, @Nullable Template name, String permission, boolean gunzips)
        implements Serializable {}
