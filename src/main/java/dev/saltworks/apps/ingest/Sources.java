package dev.saltworks.apps.ingest;

import dev.saltworks.api.Platform;
import dev.saltworks.connector.BodyReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.ConnectorFactory;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.format.Overflow;
import dev.saltworks.lake.Revision;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.spec.DumpSpec;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.store.StoragePath;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Picks the implementation of a job's source. */
final class Sources {
    private Sources() {}

    /** The revision is the last one of a job that has run before. */
    static BodyReader bodyReader(Platform platform, StreamSpec spec, Optional<Revision> written) {
        DumpSpec dump = spec.decoding().dump();
        Set<String> added = new HashSet<>(MetadataColumns.ALL);
        spec.columns().derived().forEach(field -> added.add(field.name()));
        Function<Stream<String>, Set<String>> fromSource =
                names -> names.filter(name -> !added.contains(name)).collect(Collectors.toSet());
        ExpectedColumns expected = dump != null
                ? ExpectedColumns.NONE
                : new ExpectedColumns(
                        fromSource.apply(spec.write().keys().stream().map(FieldPath::text)),
                        fromSource.apply(written.stream().flatMap(Revision::sourceNames)));
        return new BodyReader(
                spec.decoding(),
                expected,
                dump == null ? null : StoragePath.of(dump.folder(), platform::hadoop),
                Overflow.TEMP_FILE);
    }

    static Connector of(Platform platform, IngestRequest order, boolean firstRun, Optional<Revision> written) {
        StreamSpec spec = order.spec();
        return ConnectorFactory.of(spec)
                .create(new ConnectorFactory.Context(
                        spec, firstRun, bodyReader(platform, spec, written), order.files(), platform::hadoop));
    }
}
