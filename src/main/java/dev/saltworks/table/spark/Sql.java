package dev.saltworks.table.spark;

import dev.saltworks.write.ColumnPath;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** Column names in SQL, whatever characters they hold. */
public final class Sql {
    private Sql() {}

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** Within a table's alias, if one is given. */
    static String of(ColumnPath path, String alias) {
        return (alias.isEmpty() ? "" : alias + ".")
                + path.names().stream().map(Sql::quote).collect(Collectors.joining("."));
    }

    public static Column column(ColumnPath path) {
        return functions.expr(of(path, ""));
    }

    public static Column[] columns(List<ColumnPath> paths) {
        return paths.stream().map(Sql::column).toArray(Column[]::new);
    }

    /** Top-level columns. */
    public static Column[] named(String... names) {
        return Stream.of(names).map(name -> functions.col(quote(name))).toArray(Column[]::new);
    }

    /** A hash of the values in these columns. */
    public static Column contentHash(String... names) {
        return functions.xxhash64(functions.to_json(functions.struct(named(names))));
    }
}
