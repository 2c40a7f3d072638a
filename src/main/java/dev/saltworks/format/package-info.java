/** Streams records from JSON, JSON lines, CSV, XML, Avro, Parquet and Excel, compressed or not. Also encodes staged records. */
package dev.saltworks.format;
