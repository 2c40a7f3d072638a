package dev.saltworks.format;

import java.io.IOException;

/** A body that does not parse. It may have been cut short, so asking again can help. */
public final class MalformedBodyException extends IOException {
    private static final long serialVersionUID = 1L;

    public MalformedBodyException(String message) {
        super(message);
    }
}
