/** The one interface through which rows reach a Delta table, and the reading of its log. */
package dev.saltworks.table;
