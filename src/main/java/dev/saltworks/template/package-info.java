/**
 * Text with variables: Jinja's expressions in source files, and plain {@code {{names}}} in job files. Values keep their
 * types, reach no Java object, and are never read as templates themselves.
 */
package dev.saltworks.template;
