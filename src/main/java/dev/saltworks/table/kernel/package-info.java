/** The local engine's table: Parquet files by parquet-java, and commits by Delta Kernel. It is not in the clusters' jar. */
package dev.saltworks.table.kernel;
