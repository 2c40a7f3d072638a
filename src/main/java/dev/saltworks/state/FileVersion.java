package dev.saltworks.state;

import java.io.Serializable;

/**
 * One state of something that a source lists, such as a file. It is read again only when its mark has changed.
 *
 * @param pages about how much work it is
 * @param locator what the source needs to find it again in this run
 */
public record FileVersion(String mark, double pages, String locator) implements Serializable {
    /** The unit's variable that names a file. */
    public static final String PATH = "file.path";

    /** The variable for the last part of that. */
    public static final String NAME = "file.name";
}
