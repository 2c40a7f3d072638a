package dev.saltworks.schema;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column's type. */
public sealed interface Type extends Serializable {
    /** The most digits that a Spark decimal has. */
    int DECIMAL_DIGITS = 38;

    /** Reads what {@code toString} wrote, of any type but a struct. */
    static Type parse(String text) {
        if (text.startsWith("array<")) {
            return new Array(parse(text.substring("array<".length(), text.length() - 1)));
        }
        String[] words = text.split("[(,)]", -1);
        return words.length > 1
                ? new Decimal(Integer.parseInt(words[1]), Integer.parseInt(words[2]))
                : Scalar.valueOf(text.toUpperCase(Locale.ROOT));
    }

    static boolean isNumber(@Nullable Type type) {
        return type == Scalar.LONG || type == Scalar.DOUBLE || type instanceof Decimal;
    }

    static boolean isTime(@Nullable Type type) {
        return type == Scalar.DATE || type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMP_NTZ;
    }

    enum Scalar implements Type {
        BOOLEAN,
        LONG,
        DOUBLE,
        STRING,
        DATE,
        TIMESTAMP,
        /** A local date and time, without a zone. */
        TIMESTAMP_NTZ,
        BINARY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record Decimal(int precision, int scale) implements Type {
        @Override
        public String toString() {
            return "decimal(" + precision + "," + scale + ")";
        }
    }

    record Array(Type element) implements Type {
        @Override
        public String toString() {
            return "array<" + element + ">";
        }
    }

    record Struct(List<Field> fields) implements Type {
        public static final Struct EMPTY = new Struct(List.of());

        /** The field that holds a source's member. */
        Optional<Field> field(String source) {
            return fields.stream()
                    .filter(field -> field.source().equals(source))
                    .findFirst();
        }

        /** The fields that a path of source names leads through; none if there is no such column. */
        public List<Field> route(FieldPath path) {
            for (Field field : fields) {
                if (field.source().equals(path.text())) {
                    return List.of(field);
                }
            }
            for (Field field : fields) {
                if (field.type() instanceof Struct inner && path.text().startsWith(field.source() + ".")) {
                    List<Field> rest = inner.route(
                            new FieldPath(path.text().substring(field.source().length() + 1)));
                    if (!rest.isEmpty()) {
                        return Stream.concat(Stream.of(field), rest.stream()).toList();
                    }
                }
            }
            return List.of();
        }

        @Override
        public String toString() {
            return fields.stream()
                    .map(field -> field.name() + ":" + field.type())
                    .collect(Collectors.joining(",", "struct<", ">"));
        }
    }

    /**
     * One column, or one member of a struct.
     *
     * @param source what the source calls it, which differs from the name where Delta would refuse that
     */
    record Field(String name, String source, Type type) implements Serializable {}
}
