/** When a work unit is split into fragments, and how: by position, by time or by a range of ids. No I/O. */
package dev.saltworks.fetch.split;
