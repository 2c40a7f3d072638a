package dev.saltworks.connector.jdbc;

import dev.saltworks.connector.RequestVariables;
import dev.saltworks.schema.Values;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement with question marks, and their values. */
record BoundSql(String text, List<@Nullable Object> values) {
    /** An array that stands by itself gives a parameter for each item, as IN wants them. */
    static BoundSql of(SqlText statement, RequestVariables variables) {
        StringBuilder text = new StringBuilder(statement.pieces().get(0));
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < statement.slots().size(); i++) {
            SqlText.Slot slot = statement.slots().get(i);
            Optional<String> sole = slot.text().soleVariable();
            Object value = sole.isEmpty()
                    ? variables.render(slot.text())
                    : slot.quoted() ? variables.text(sole.get()) : variables.get(sole.get());
            List<?> items = value instanceof List<?> list && !list.isEmpty()
                    ? list
                    : Collections.singletonList(value instanceof List ? null : value);
            values.addAll(items);
            text.append(String.join(", ", Collections.nCopies(items.size(), "?")))
                    .append(statement.pieces().get(i + 1));
        }
        return new BoundSql(text.toString(), values);
    }

    BoundSql counting() {
        return new BoundSql("SELECT COUNT(*) FROM (" + text + "\n) counted", values);
    }

    /** PostgreSQL converts text to the type that its context needs only if it comes untyped, as a literal does. */
    void bind(PreparedStatement statement, boolean untypedText) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            if (value == null) {
                statement.setNull(i + 1, untypedText ? Types.OTHER : Types.VARCHAR);
            } else if (value instanceof Number || value instanceof Boolean) {
                statement.setObject(i + 1, value);
            } else if (untypedText) {
                statement.setObject(i + 1, Values.text(value), Types.OTHER);
            } else {
                statement.setString(i + 1, Values.text(value));
            }
        }
    }
}
