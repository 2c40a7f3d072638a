/** Turns one record into another before it is staged. */
package dev.saltworks.transform;
