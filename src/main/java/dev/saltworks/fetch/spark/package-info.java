/** The executor that reads fragments as a salted, repartitioned RDD, in rounds. */
package dev.saltworks.fetch.spark;
