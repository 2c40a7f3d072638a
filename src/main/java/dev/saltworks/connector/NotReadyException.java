package dev.saltworks.connector;

import dev.saltworks.plan.Position;
import java.time.Duration;

/** The source is still preparing the rows. The fragment gives up its connection, and goes on later from another position. */
public final class NotReadyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Position position;
    private final Duration pause;

    public NotReadyException(Position position, Duration pause) {
        super("The report is not ready.", null, false, false);
        this.position = position;
        this.pause = pause;
    }

    public Position position() {
        return position;
    }

    public Duration pause() {
        return pause;
    }
}
