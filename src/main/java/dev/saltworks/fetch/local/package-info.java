/** The executor that reads fragments on threads of this process. */
package dev.saltworks.fetch.local;
