package dev.saltworks.write;

import java.io.Serializable;

/** The rows of one partition that had a value rescued, and the path of one such value. */
public final class Rescues implements Serializable {
    private static final long serialVersionUID = 1L;

    private long rows;
    private String path = "";

    public void add(String rescuedPath) {
        rows++;
        path = rescuedPath;
    }

    public long rows() {
        return rows;
    }

    String path() {
        return path;
    }
}
