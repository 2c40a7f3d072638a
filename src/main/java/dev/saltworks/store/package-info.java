/**
 * Access to the lake's files other than Delta's own, on a local disk or any Hadoop file system: atomic writes, format
 * versions and locks. Commits and staging are built on it.
 */
package dev.saltworks.store;
