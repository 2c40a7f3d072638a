/** Spark operations on whole assets: loading, publishing, registering and compacting. */
package dev.saltworks.lake.spark;
