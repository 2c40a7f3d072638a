/** The HTTP source: building requests, retrying them, judging responses, paging and credentials. */
package dev.saltworks.connector.http;
