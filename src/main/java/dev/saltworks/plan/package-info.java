/**
 * Plans a run's windows and work units, and tracks the paging position within each. Pure: no I/O, no clock and no
 * Spark. Times are epoch milliseconds.
 */
package dev.saltworks.plan;
