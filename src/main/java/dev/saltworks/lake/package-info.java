/**
 * Datasets and their assets. An asset is a plain Delta table, or external data registered in place, with numbered
 * revisions and their lineage. A commit changes rows, revision and job states atomically, and treats the states as
 * opaque JSON.
 */
package dev.saltworks.lake;
