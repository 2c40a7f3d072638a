/** What a stream remembers between runs: for each unit, the time or the file version that has been read. No I/O. */
package dev.saltworks.state;
