/** Reads the pages of a query, with no Spark: the interface, and the budget that its requests share. */
package dev.saltworks.connector;
