package dev.saltworks.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Progress;
import dev.saltworks.input.Text;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** Prints progress to stderr: one redrawn status line on a terminal, or else a plain line every ten seconds. */
public final class Console implements Progress {
    private static final long LOG_EVERY = TimeUnit.SECONDS.toNanos(10);

    private final PrintWriter err;
    private final boolean terminal;
    private long lastLogged = System.nanoTime();
    private boolean drawn;

    public Console(PrintWriter err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    static Console onStderr() {
        return new Console(new PrintWriter(System.err, true, UTF_8), false);
    }

    @Override
    public synchronized void event(String line) {
        clear();
        err.println(Text.printable(line));
        err.flush();
    }

    @Override
    public synchronized void status(String line) {
        if (line.isEmpty()) {
            clear();
        } else if (terminal) {
            // Turns line wrapping off while printing, since a wrapped line cannot be redrawn.
            err.print("\r\033[K\033[?7l" + Text.printable(line) + "\033[?7h");
            err.flush();
            drawn = true;
        } else if (System.nanoTime() - lastLogged > LOG_EVERY) {
            lastLogged = System.nanoTime();
            event(line);
        }
    }

    public synchronized void clear() {
        if (drawn) {
            err.print("\r\033[K");
            err.flush();
            drawn = false;
        }
    }
}
