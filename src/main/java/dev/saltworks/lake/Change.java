package dev.saltworks.lake;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What a commit does to a table's rows. The rows have the table's schema. */
public sealed interface Change {
    Dataset<Row> rows();

    record Replace(Dataset<Row> rows) implements Change {}

    record Append(Dataset<Row> rows) implements Change {}

    /**
     * Adds the rows and removes some stored ones, in one step.
     *
     * @param identity the columns by which a stored row equals a doomed one
     */
    record Exchange(Dataset<Row> rows, Dataset<Row> doomed, List<ColumnPath> identity) implements Change {}

    /**
     * Each row, unique by its key, takes the place of the stored one unless that is later.
     *
     * @param doomed stored rows to remove, none of which has the key of a new one
     * @param bounded whether the table is large enough to be worth finding the range of the keys first
     */
    record Upsert(Dataset<Row> rows, LatestRowSelector precedence, Optional<Dataset<Row>> doomed, boolean bounded)
            implements Change {}
}
