package dev.saltworks.format;

import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import org.apache.commons.io.IOUtils;

/** JSON text in which each bare NaN or Infinity, as Python writes them, has become {@link #PLACEHOLDER}, so that a strict parser takes it. */
final class NonFiniteNumbers extends Reader {
    /** A number that no source writes. A minus may stand before it. */
    static final String PLACEHOLDER = "0e00000000000000000000";

    private static final int BUFFER = 1024;

    private final PushbackReader in;
    private boolean inString;
    private boolean escaped;

    NonFiniteNumbers(Reader json) {
        this.in = new PushbackReader(json, BUFFER + PLACEHOLDER.length());
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, Math.min(length, BUFFER));
        int end = offset + count;
        for (int i = offset; i < end; i++) {
            if (escaped) {
                escaped = false;
                continue;
            }
            i = inString ? indexOfAny(into, i, end, '"', '\\', '"') : indexOfAny(into, i, end, '"', 'N', 'I');
            if (i < end && into[i] == '"') {
                inString = !inString;
            } else if (i < end && inString) {
                escaped = true;
            } else if (i < end) {
                in.unread(into, i + 1, end - i - 1);
                into[i] = replace(into[i]);
                return i + 1 - offset;
            }
        }
        return count;
    }

    /**
     * The end if there is none. As a method that is called for every string, it is compiled early. A loop within {@link
     * #read} stays unoptimized for many seconds while the connections keep the compiler from running.
     */
    private static int indexOfAny(char[] text, int from, int end, char one, char second, char third) {
        int at = from;
        while (at < end && text[at] != one && text[at] != second && text[at] != third) {
            at++;
        }
        return at;
    }

    /** Replaces the word that this letter starts with the placeholder, and returns its first character. */
    private char replace(char letter) throws IOException {
        String rest = letter == 'N' ? "aN" : "nfinity";
        char[] next = new char[rest.length()];
        int count = IOUtils.read(in, next);
        if (!rest.equals(new String(next, 0, count))) {
            in.unread(next, 0, count);
            return letter;
        }
        in.unread(PLACEHOLDER.substring(1).toCharArray());
        return PLACEHOLDER.charAt(0);
    }

    @Override
    public void close() {
        // The body is closed by whoever opened it.
    }
}
