package dev.saltworks.spec;

import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * What a stream says about its columns.
 *
 * @param steps done to each record in this order, before the derived fields are added
 * @param jsonFields the paths that are kept as JSON text
 */
public record Columns(
        List<RowStep> steps, List<DerivedField> derived, List<FieldPath> jsonFields, DeclaredSchema declared)
        implements Serializable {
    /** Whether some values must reach no file and no message. */
    public boolean hidesValues() {
        return steps.stream().anyMatch(step -> step instanceof RowStep.Keep)
                || hiddenPaths().findAny().isPresent();
    }

    /** The paths that are dropped or hashed by name. */
    public Stream<String> hiddenPaths() {
        return steps.stream()
                .flatMap(step -> step instanceof RowStep.Drop drop
                        ? drop.paths().stream()
                        : step instanceof RowStep.Hash hash ? hash.paths().stream() : Stream.of());
    }

    /** What the source calls a stored field; nothing for one that is added. */
    public Optional<String> sourceName(String stored) {
        String name = stored;
        for (int i = steps.size() - 1; i >= 0; i--) {
            if (steps.get(i) instanceof RowStep.Add add && (add.path() + ".").startsWith(name + ".")) {
                return Optional.empty();
            }
            name = steps.get(i) instanceof RowStep.Rename rename
                            && rename.newPath().equals(name)
                    ? rename.path()
                    : name;
        }
        return Optional.of(name)
                .filter(found -> !MetadataColumns.ALL.contains(found)
                        && derived.stream().noneMatch(field -> field.name().equals(found)));
    }

    /** Differs between two keys for hashing, and gives neither away. Empty if nothing is hashed. */
    public String hashKeyId() {
        return steps.stream()
                .filter(RowStep.Hash.class::isInstance)
                .map(step -> DigestUtils.sha256Hex("saltworks hash key " + ((RowStep.Hash) step).key())
                        .substring(0, 8))
                .findFirst()
                .orElse("");
    }
}
