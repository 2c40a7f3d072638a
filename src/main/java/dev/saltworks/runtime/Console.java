package dev.saltworks.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Progress;
import dev.saltworks.input.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints progress to stderr: a redrawn status on a terminal, or else a plain line every ten seconds. */
public final class Console implements Progress {
    private static final long LOG_EVERY = TimeUnit.SECONDS.toNanos(10);

    private final PrintWriter err;
    private final boolean terminal;
    private long lastLogged = System.nanoTime();
    private int drawn;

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
            draw(List.of(line));
        } else if (System.nanoTime() - lastLogged > LOG_EVERY) {
            lastLogged = System.nanoTime();
            event(line);
        }
    }

    @Override
    public synchronized void status(String line, List<String> parts) {
        if (terminal) {
            draw(Stream.concat(Stream.of(line), parts.stream().map(part -> "  " + part))
                    .toList());
        } else {
            Progress.super.status(line, parts);
        }
    }

    /** Turns line wrapping off while printing, since a wrapped line cannot be redrawn. */
    private void draw(List<String> lines) {
        err.print(erasure() + "\033[?7l" + lines.stream().map(Text::printable).collect(Collectors.joining("\n"))
                + "\033[?7h");
        err.flush();
        drawn = lines.size();
    }

    private String erasure() {
        return "\r\033[K" + "\033[A\033[K".repeat(Math.max(0, drawn - 1));
    }

    public synchronized void clear() {
        if (drawn > 0) {
            err.print(erasure());
            err.flush();
            drawn = 0;
        }
    }
}
