/** The HTTP connector: building and sending requests, classifying responses, paging and credentials. */
package dev.saltworks.connector.http;
