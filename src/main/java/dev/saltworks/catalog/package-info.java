/**
 * The catalog: an index of the lake's datasets, assets and lineage in SQLite or PostgreSQL. The lake's files are the
 * source of truth, and the index can always be rebuilt from them.
 */
package dev.saltworks.catalog;
