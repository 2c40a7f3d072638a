/** The source of files: on a local disk, a Hadoop file system or an SFTP server. Each file is a unit, with its size and time as its edition. */
package dev.saltworks.connector.file;
