package dev.saltworks.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Decodes and parses users' files, and makes text safe to print on a terminal. */
public final class Text {
    private Text() {}

    /** Decodes UTF-8 and drops its byte order mark. The name is for the error message. */
    public static String decode(String name, byte[] content) {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(content))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new RefusedException(name + " is not UTF-8 text. Save it as UTF-8.");
        }
    }

    /** Parses a file of loose JSON. The name is for the error message. */
    public static Json json(String name, byte[] content) {
        return json(name, decode(name, content));
    }

    /** Parses loose JSON. The name is for the error message. */
    public static Json json(String name, String text) {
        try {
            return LooseJson.parse(text);
        } catch (IllegalArgumentException e) {
            throw new RefusedException(name + " is not valid JSON. " + e.getMessage());
        }
    }

    /** Replaces control characters, so that printed data cannot move the cursor or change the terminal. */
    public static String printable(String text) {
        return text.replace("\n", "\\n")
                .replace("\t", "\\t")
                .replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "\uFFFD");
    }
}
