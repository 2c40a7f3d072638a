/** The application that deduplicates an asset, merges its small files and expires old revisions. */
package dev.saltworks.apps.compact;
