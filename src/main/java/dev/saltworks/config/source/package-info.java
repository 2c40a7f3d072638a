/** Reads a source file, which describes all streams of an API or a folder, into specs. Its keys are defined in {@code source.schema.json}. */
package dev.saltworks.config.source;
