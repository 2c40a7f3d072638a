/** What is to be loaded, as plain records that parse nothing. Every form of file is read into these. */
package dev.saltworks.spec;
