/** What is done to whole assets with Spark: loading, publishing, registering and compacting them. */
package dev.saltworks.lake.spark;
