package dev.saltworks.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Text on its way from a person's file, or to a person's terminal. */
public final class Text {
    private Text() {}

    /** UTF-8 without its byte order mark, or a refusal under this name. */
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

    /** Parses a file of loose JSON, or refuses it under this name. */
    public static Json json(String name, byte[] content) {
        return json(name, decode(name, content));
    }

    /** Parses loose JSON, or refuses it under this name. */
    public static Json json(String name, String text) {
        try {
            return LooseJson.parse(text);
        } catch (IllegalArgumentException e) {
            throw new RefusedException(name + " is not valid JSON. " + e.getMessage());
        }
    }

    /** Text from data that cannot move the cursor or change the terminal. */
    public static String printable(String text) {
        return text.replace("\n", "\\n")
                .replace("\t", "\\t")
                .replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "\uFFFD");
    }
}
