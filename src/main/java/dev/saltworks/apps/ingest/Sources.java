package dev.saltworks.apps.ingest;

import dev.saltworks.api.Platform;
import dev.saltworks.format.ExpectedColumns;
import dev.saltworks.job.DumpSpec;
import dev.saltworks.job.FileSpec;
import dev.saltworks.job.JdbcSpec;
import dev.saltworks.job.Job;
import dev.saltworks.lake.Revision;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.Stamps;
import dev.saltworks.source.Intake;
import dev.saltworks.source.Source;
import dev.saltworks.source.file.FileSource;
import dev.saltworks.source.http.HttpSource;
import dev.saltworks.source.jdbc.JdbcSource;
import dev.saltworks.store.Place;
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
    static Intake intake(Platform platform, Job job, Optional<Revision> written) {
        DumpSpec dump = job.decoding().dump();
        Set<String> added = new HashSet<>(Stamps.ALL);
        job.columns().derived().forEach(field -> added.add(field.name()));
        Function<Stream<String>, Set<String>> fromSource =
                names -> names.filter(name -> !added.contains(name)).collect(Collectors.toSet());
        ExpectedColumns expected = dump != null
                ? ExpectedColumns.NONE
                : new ExpectedColumns(
                        fromSource.apply(job.table().keys().stream().map(FieldPath::text)),
                        fromSource.apply(written.stream().flatMap(Revision::sourceNames)));
        return new Intake(job.decoding(), expected, dump == null ? null : Place.of(dump.folder(), platform::hadoop));
    }

    static Source of(Platform platform, Order order, boolean firstRun, Optional<Revision> written) {
        Job job = order.job();
        if (job.endpoint() instanceof JdbcSpec database) {
            return new JdbcSource(job, database, firstRun);
        }
        if (job.endpoint() instanceof FileSpec files) {
            return new FileSource(
                    job, files, firstRun, intake(platform, job, written), order.files(), platform::hadoop);
        }
        return new HttpSource(job, firstRun, path -> order.files().apply(path).read(), intake(platform, job, written));
    }
}
