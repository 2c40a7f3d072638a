package dev.saltworks.format;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Preprocesses CSV text: turns escapes inside quotes into RFC 4180's, and notes how the text ends. */
final class CsvText extends Reader {
    private final BufferedReader in;
    private final char quote;
    private final @Nullable Character escape;
    private boolean quoted;
    private int pending = -1;
    private char last = '\n';

    CsvText(Reader in, char quote, @Nullable Character escape) {
        this.in = new BufferedReader(in);
        this.quote = quote;
        this.escape = escape != null && escape == quote ? null : escape;
    }

    boolean endedInsideLine() {
        return last != '\n' && last != '\r';
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int count = escape == null ? in.read(into, offset, length) : unescape(escape, into, offset, length);
        if (count > 0) {
            last = into[offset + count - 1];
        }
        return count;
    }

    private int unescape(char escapeChar, char[] into, int offset, int length) throws IOException {
        int count = 0;
        while (count < length) {
            int next = pending >= 0 ? pending : in.read();
            if (next < 0) {
                return count == 0 ? -1 : count;
            }
            if (pending >= 0) {
                pending = -1;
            } else if (next == quote) {
                quoted = !quoted;
            } else if (next == escapeChar && quoted) {
                int escaped = in.read();
                pending = escaped == escapeChar ? -1 : escaped;
                next = escaped == quote ? quote : escapeChar;
            }
            into[offset + count++] = (char) next;
        }
        return count;
    }

    @Override
    public void close() {
        // The body is closed by whoever opened it.
    }
}
