/**
 * Fetched records between the fetch and the commit: files of segments, their statistics, and an append-only journal.
 */
package dev.saltworks.staging;
