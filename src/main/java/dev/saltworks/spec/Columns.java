package dev.saltworks.spec;

import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import java.io.Serializable;
import java.util.List;

/**
 * What a job says about its columns.
 *
 * @param jsonFields the paths that are kept as JSON text
 */
public record Columns(List<DerivedField> derived, List<FieldPath> jsonFields, DeclaredSchema declared)
        implements Serializable {}
