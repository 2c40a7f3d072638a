/**
 * Reads work units into staging. The coordinator hands out fragments, journals their progress and checks that no row
 * is missing; an executor reads them.
 */
package dev.saltworks.fetch;
