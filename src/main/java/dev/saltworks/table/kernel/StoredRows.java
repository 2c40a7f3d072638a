package dev.saltworks.table.kernel;

import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.write.ColumnPath;
import dev.saltworks.write.DeleteScope;
import dev.saltworks.write.TableComparison;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored rows as a plan sees them: with its columns, and within or without its delete scope. */
record StoredRows(List<DataFile> files, TableColumns columns, Optional<DeleteScope> scope) {
    /** The names of these columns' top-level ones, of the metadata columns, and of the one that the scope goes by. */
    Predicate<String> withMetadata(List<ColumnPath> some) {
        return Stream.concat(
                        MetadataColumns.ALL.stream(),
                        Stream.concat(some.stream(), scope.map(DeleteScope::timeColumn).stream())
                                .map(path -> path.names().get(0)))
                .collect(Collectors.toSet())::contains;
    }

    /** Gives the window of the scope that a row lies in; null if it lies outside the scope. */
    Function<Object[], TableComparison.@Nullable ScopeWindow> windows() {
        if (scope.isEmpty()) {
            return row -> null;
        }
        DeleteScope within = scope.get();
        Function<Object[], @Nullable String> job = columns.text(MetadataColumns.JOB);
        Function<Object[], @Nullable String> unit = columns.text(MetadataColumns.UNIT);
        Function<Object[], @Nullable String> window = columns.text(MetadataColumns.WINDOW);
        Function<Object[], @Nullable Object> time =
                within.timeColumn() == null ? row -> null : Cells.reader(columns.cells(), within.timeColumn());
        return row -> {
            if (within.job() != null && !within.job().equals(job.apply(row))) {
                return null;
            }
            Long low = within.find(unit.apply(row), window.apply(row), time.apply(row));
            return (low == null) == within.excludes() ? new TableComparison.ScopeWindow(unit.apply(row), low) : null;
        };
    }

    /** Reads some columns of all files, side by side. */
    void forEach(Predicate<String> wanted, Consumer<Object[]> action) {
        files.parallelStream()
                .forEach(file -> file.forEach(columns.cells(), wanted, (row, index) -> action.accept(row)));
    }
}
