/**
 * Reads work units into staging. The dispatcher hands out fragments and journals their progress, and the coordinator
 * checks that no row is missing; an executor reads them.
 */
package dev.saltworks.fetch;
