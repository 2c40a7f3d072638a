/** Text and JSON as people write them: loose syntax, and values checked with every fault named. */
package dev.saltworks.input;
