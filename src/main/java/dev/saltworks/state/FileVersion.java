package dev.saltworks.state;

import java.io.Serializable;

/**
 * One version of a listed file, or one batch of an egress. It is read again only when its version changes.
 *
 * @param versionId identifies the version: a file's size, modification time and any ETag, or a batch's key
 * @param pages the estimated work, in API pages
 * @param locator where to find it in this run: a file's path below the root, or a batch's offset in the outbox
 */
public record FileVersion(String versionId, double pages, String locator) implements Serializable {
    /** In a source file's templates, the object with a file's {@code path} and {@code name}. */
    public static final String FILE = "file";

    /** The unit's variable that names a file. */
    public static final String PATH = "file.path";

    /** The variable for the file's name without its folders. */
    public static final String NAME = "file.name";
}
