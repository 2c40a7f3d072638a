/**
 * What a commit is to do to a table, worked out and checked in full before the table is touched: the new columns,
 * which duplicates go, and which stored rows are deleted.
 */
package dev.saltworks.write;
