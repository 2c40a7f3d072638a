package dev.saltworks.write;

import dev.saltworks.schema.SchemaEvolution;
import dev.saltworks.staging.StagedBatch;
import java.util.Optional;

/**
 * All that one commit does to a table.
 *
 * @param rows of the batch that have a key, duplicates included
 * @param storedRows of the table; -1 if there is no table yet
 * @param schema the columns that the table has afterwards, and the types that are widened for them
 * @param deduplication nothing if the job has no keys, or no row has had one yet
 * @param deleteScope the stored rows that this run speaks for, if it may remove any
 * @param sorts whether the rows are sorted by their keys first
 */
public record WritePlan(
        Operation operation,
        StagedBatch batch,
        long rows,
        long storedRows,
        SchemaEvolution.Result schema,
        RowConverter converter,
        Optional<Deduplication> deduplication,
        Optional<DeleteScope> deleteScope,
        FileLayout layout,
        boolean sorts) {
    public enum Operation {
        APPEND,
        /** The rows take the place of all stored ones. */
        REPLACE_TABLE,
        /** The rows are added, and all stored ones in the scope are deleted. */
        REPLACE_SCOPE,
        /** Each row replaces the stored one with its key, unless that is later. Stored rows in the scope that none matches are deleted. */
        MERGE
    }

    /** Whether the table has rows, and new ones take the place of those with their keys. */
    public boolean replacesByKey() {
        return operation != Operation.APPEND && !layout.keys().isEmpty();
    }
}
