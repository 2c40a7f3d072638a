/** Lets a message name a setting without knowing which kind of file the user wrote. */
package dev.saltworks.settings;
