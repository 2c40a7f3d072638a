package dev.saltworks.lake;

import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A column, or a field within one.
 *
 * @param isText whether it holds strings
 */
public record ColumnPath(List<String> names, boolean isText) {
    public static ColumnPath of(List<Type.Field> route) {
        return new ColumnPath(
                route.stream().map(Type.Field::name).toList(),
                route.get(route.size() - 1).type() == Type.Scalar.STRING);
    }

    /** A column by its name or dotted path, or a refusal that starts with where the name came from. */
    static ColumnPath in(StructType schema, String name, String place) {
        boolean whole = Stream.of(schema.fieldNames()).anyMatch(name::equalsIgnoreCase);
        List<String> names = whole ? List.of(name) : List.of(name.split("\\.", -1));
        DataType type = schema;
        for (String step : names) {
            type = (type instanceof StructType struct ? Stream.of(struct.fields()) : Stream.<StructField>of())
                    .filter(field -> field.name().equalsIgnoreCase(step))
                    .findFirst()
                    .orElseThrow(() -> new RefusedException(place + ": there is no column \"" + name
                            + "\". Name one of: " + String.join(", ", schema.fieldNames()) + "."))
                    .dataType();
        }
        return new ColumnPath(names, type.equals(DataTypes.StringType));
    }

    public static ColumnPath stamp(String name) {
        return new ColumnPath(List.of(name), !name.equals(MetadataColumns.EXTRACTED));
    }

    /** Top-level columns by their names, whatever characters those hold. */
    public static Column[] all(String... names) {
        return Stream.of(names).map(name -> functions.col(quote(name))).toArray(Column[]::new);
    }

    static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** For SQL, within a table's alias if one is given. */
    String sql(String alias) {
        return (alias.isEmpty() ? "" : alias + ".")
                + names.stream().map(ColumnPath::quote).collect(Collectors.joining("."));
    }

    public Column column() {
        return functions.expr(sql(""));
    }
}
