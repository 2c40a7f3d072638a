package dev.saltworks.connector;

import dev.saltworks.schema.FieldPath;
import dev.saltworks.template.Template;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A value that paging takes from a response: at a path in its body or else its headers, or worked out by a template. */
public sealed interface ResponseField extends Serializable {
    static @Nullable ResponseField at(@Nullable FieldPath path) {
        return path == null ? null : new AtPath(path);
    }

    record AtPath(FieldPath path) implements ResponseField {
        @Override
        public String toString() {
            return path.text();
        }
    }

    record Computed(Template template) implements ResponseField {
        @Override
        public String toString() {
            return template.text();
        }
    }

    /** Whether the body has it, even as null. A template always has a result. */
    default boolean isIn(@Nullable Object envelope) {
        return !(this instanceof AtPath at) || at.path().isIn(envelope);
    }
}
