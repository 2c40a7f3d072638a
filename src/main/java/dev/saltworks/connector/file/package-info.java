/**
 * The file connector: for a local disk, a Hadoop file system or an SFTP server. Each file is a unit, whose version is
 * its size and modification time.
 */
package dev.saltworks.connector.file;
