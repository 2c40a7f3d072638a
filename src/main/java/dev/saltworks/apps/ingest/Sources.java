package dev.saltworks.apps.ingest;

import dev.saltworks.api.Platform;
import dev.saltworks.connector.BodyReader;
import dev.saltworks.connector.Connector;
import dev.saltworks.connector.file.FileConnector;
import dev.saltworks.connector.http.HttpConnector;
import dev.saltworks.connector.jdbc.JdbcConnector;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.job.DumpSpec;
import dev.saltworks.job.FileSpec;
import dev.saltworks.job.JdbcSpec;
import dev.saltworks.job.Job;
import dev.saltworks.lake.Revision;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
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
    static BodyReader bodyReader(Platform platform, Job job, Optional<Revision> written) {
        DumpSpec dump = job.decoding().dump();
        Set<String> added = new HashSet<>(MetadataColumns.ALL);
        job.columns().derived().forEach(field -> added.add(field.name()));
        Function<Stream<String>, Set<String>> fromSource =
                names -> names.filter(name -> !added.contains(name)).collect(Collectors.toSet());
        ExpectedColumns expected = dump != null
                ? ExpectedColumns.NONE
                : new ExpectedColumns(
                        fromSource.apply(job.table().keys().stream().map(FieldPath::text)),
                        fromSource.apply(written.stream().flatMap(Revision::sourceNames)));
        return new BodyReader(
                job.decoding(), expected, dump == null ? null : StoragePath.of(dump.folder(), platform::hadoop));
    }

    static Connector of(Platform platform, IngestRequest order, boolean firstRun, Optional<Revision> written) {
        Job job = order.job();
        if (job.endpoint() instanceof JdbcSpec database) {
            return new JdbcConnector(job, database, firstRun);
        }
        if (job.endpoint() instanceof FileSpec files) {
            return new FileConnector(
                    job, files, firstRun, bodyReader(platform, job, written), order.files(), platform::hadoop);
        }
        return new HttpConnector(
                job, firstRun, path -> order.files().apply(path).read(), bodyReader(platform, job, written));
    }
}
