/** A table written by Spark SQL: staged records as rows, the removal of duplicates, MERGE and upkeep. */
package dev.saltworks.table.spark;
