/** Streams records from JSON, JSON lines, CSV and Avro, compressed or not. Also encodes staged records. */
package dev.saltworks.format;
