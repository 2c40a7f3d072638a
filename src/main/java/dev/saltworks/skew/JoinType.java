package dev.saltworks.skew;

import dev.saltworks.api.RefusedException;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of join, with what each keeps of the rows that find no match. */
public enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI;

    /** By any of Spark's names for it, such as {@code left_outer}. */
    public static JoinType of(String name) {
        String plain = name.toUpperCase(Locale.ROOT)
                .replaceAll("[_ ]", "")
                .replaceFirst("^OUTER$", "FULL")
                .replaceFirst("^LEFT(?=SEMI|ANTI)|(?<=LEFT|RIGHT|FULL)OUTER$", "");
        return Stream.of(values())
                .filter(type -> type.name().equals(plain))
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "\"" + name + "\" is not a kind of join. Use inner, left, right, full, semi or anti."));
    }

    /** Whether this is a semi or anti join, whose result has only the left side's columns. */
    public boolean filters() {
        return this == SEMI || this == ANTI;
    }

    boolean keepsLeft() {
        return this == LEFT || this == FULL;
    }

    boolean keepsRight() {
        return this == RIGHT || this == FULL;
    }

    String sparkName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
