package dev.saltworks.write;

import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Type;
import java.io.Serializable;
import java.util.List;

/**
 * A column, or a field within one.
 *
 * @param isText whether it holds strings
 */
public record ColumnPath(List<String> names, boolean isText) implements Serializable {
    public static ColumnPath of(List<Type.Field> route) {
        return new ColumnPath(
                route.stream().map(Type.Field::name).toList(),
                route.get(route.size() - 1).type() == Type.Scalar.STRING);
    }

    public static ColumnPath metadata(String name) {
        return new ColumnPath(List.of(name), !name.equals(MetadataColumns.EXTRACTED));
    }
}
