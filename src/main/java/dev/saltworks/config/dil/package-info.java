/** Reads a job file, with DIL's properties and ours, into a spec. No other package knows their names. */
package dev.saltworks.config.dil;
