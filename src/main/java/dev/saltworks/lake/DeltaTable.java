package dev.saltworks.lake;

import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.store.StoragePath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** The Delta statements of a commit, in a session of their own so that their settings stay behind nowhere. */
public final class DeltaTable {
    private static final String DELTA = "spark.databricks.delta.";
    private static final String REMOVE = "_saltworks_remove";
    private static final String FILE_ROWS = "spark.sql.files.maxRecordsPerFile";
    private static final String SOURCE = "saltworks_source";

    private static final Map<String, String> PARQUET = Map.of(
            "spark.sql.parquet.outputTimestampType",
            "TIMESTAMP_MICROS",
            "spark.sql.parquet.datetimeRebaseModeInWrite",
            "CORRECTED",
            "spark.sql.parquet.int96RebaseModeInWrite",
            "CORRECTED");

    /** For fewer rows than this, generating code takes longer than it saves. */
    private static final long FEW_ROWS = 50_000;

    private static final Map<String, String> INTERPRETED =
            Map.of("spark.sql.codegen.wholeStage", "false", "spark.sql.codegen.factoryMode", "NO_CODEGEN");

    private static final long LARGE_RECORD = 256 << 10;
    private static final long LARGE_RECORDS_FILE = 64 << 20;

    private final SparkSession session;
    private final StoragePath folder;
    /** Rows are written by the session that made them, which may be an application's, so these go with the write. */
    private final Map<String, String> writeOptions = new HashMap<>();

    DeltaTable(SparkSession platform, StoragePath folder) {
        this.session = newSession(platform);
        this.folder = folder;
    }

    /** A session that reads and writes plain values unchanged, whatever the platform's defaults are. */
    public static SparkSession newSession(SparkSession platform) {
        SparkSession session = platform.newSession();
        PARQUET.forEach(session.conf()::set);
        Map.of(
                        "spark.sql.datetime.java8API.enabled",
                        "true",
                        "spark.sql.session.timeZone",
                        "UTC",
                        "spark.sql.caseSensitive",
                        "false",
                        "spark.sql.parser.escapedStringLiterals",
                        "false",
                        "spark.sql.variable.substitute",
                        "false",
                        DELTA + "schema.autoMerge.enabled",
                        "false",
                        DELTA + "history.metricsEnabled",
                        "true")
                .forEach(session.conf()::set);
        return session;
    }

    public SparkSession session() {
        return session;
    }

    /** The table's last version. */
    public Dataset<Row> read() {
        return session.read().format("delta").load(folder.uri());
    }

    private String name() {
        return "delta." + ColumnPath.quote(folder.uri());
    }

    private static Map<String, String> retention(int days) {
        String interval = "interval " + days + " days";
        return Map.of("delta.logRetentionDuration", interval, "delta.deletedFileRetentionDuration", interval);
    }

    /** Spares a Spark on one machine the seconds of compiling code for Delta's log, and for few rows. A cluster keeps its settings. */
    public void expect(long storedRows, long newRows) {
        if (!session.sparkContext().isLocal()) {
            return;
        }
        if (storedRows + newRows < FEW_ROWS) {
            INTERPRETED.forEach(session.conf()::set);
        } else if (storedRows > 0) {
            with(INTERPRETED, this::bytes);
        }
    }

    /**
     * Sets the writer up for records of these sizes in bytes. By default Parquet looks at its buffer only after 100 rows,
     * and until a file is closed it holds each row group's lowest and highest value whole.
     */
    public void expectRecords(long largest, long average) {
        if (largest > LARGE_RECORD) {
            session.conf().set("parquet.page.size.row.check.min", 1);
            session.conf().set("parquet.page.size.row.check.max", 1);
            session.conf().set("parquet.block.size", LARGE_RECORDS_FILE / 2);
        }
        if (average > LARGE_RECORD) {
            session.conf().set(FILE_ROWS, Math.max(1, LARGE_RECORDS_FILE / average));
        }
    }

    /** Of the table's files. Delta works it out from the whole log, which it then keeps. */
    private long bytes() {
        return session.sql("DESCRIBE DETAIL " + name()).first().getAs("sizeInBytes");
    }

    /** From now on the files that this session writes are cut to the layout's size. */
    public void follow(FileLayout layout) {
        session.conf().set(FILE_ROWS, layout.rowsPerFile());
    }

    /** Adds columns, at any depth. */
    public void extend(StructType schema) {
        makeRoomFor(schema);
        prepare(() -> session.createDataFrame(List.<Row>of(), schema)
                .write()
                .format("delta")
                .mode("append")
                .option("mergeSchema", "true")
                .save(folder.uri()));
    }

    /** Writes the same rows again with other types, which is how Delta 3 widens a column. */
    public void rewrite(Dataset<Row> rows) {
        makeRoomFor(rows.schema());
        prepare(() -> overwrite(rows, Map.of()));
    }

    void retain(int days) {
        prepare(() -> session.sql("ALTER TABLE " + name() + " SET TBLPROPERTIES ("
                + retention(days).entrySet().stream()
                        .map(property -> "'" + property.getKey() + "' = '" + property.getValue() + "'")
                        .collect(Collectors.joining(", "))
                + ")"));
    }

    /** Delta takes a timestamp without a zone into an existing table only when it is told to. */
    void makeRoomFor(StructType schema) {
        if (schema.catalogString().contains("timestamp_ntz")
                && !read().schema().catalogString().contains("timestamp_ntz")) {
            prepare(() -> session.sql(
                    "ALTER TABLE " + name() + " SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported')"));
        }
    }

    void optimize() {
        prepare(() -> session.sql("OPTIMIZE " + name()));
    }

    /** Merges the files that have under half of the layout's size, in a table of so many rows. */
    void optimize(FileLayout layout, long rows) {
        long most = Math.max(2, bytes() / Math.max(1, rows) * layout.rowsPerFile());
        with(
                Map.of(
                        FILE_ROWS,
                        "0",
                        DELTA + "optimize.minFileSize",
                        String.valueOf(most / 2),
                        DELTA + "optimize.maxFileSize",
                        String.valueOf(most)),
                this::optimize);
    }

    /** Writes the table's own rows again, in a commit that readers of its changes pass over. */
    void rearrange(Dataset<Row> rows) {
        prepare(() -> rows.write()
                .format("delta")
                .mode("overwrite")
                .option("dataChange", "false")
                .save(folder.uri()));
    }

    void vacuum(long hours) {
        // The table is one folder, which the default would list in 10,000 tasks.
        session.conf().set("spark.sql.sources.parallelPartitionDiscovery.parallelism", 1);
        prepare(() -> session.sql("VACUUM " + name() + " RETAIN " + hours + " HOURS"));
    }

    private void prepare(Runnable statement) {
        with(Map.of(DELTA + "commitInfo.userMetadata", DeltaLog.PREPARATION), statement);
    }

    void create(Dataset<Row> rows, int retentionDays) {
        Map<String, String> properties = new HashMap<>(retention(retentionDays));
        // Other engines read the table as it is only without these, which a workspace may switch on by default.
        properties.put("delta.columnMapping.mode", "none");
        properties.put("delta.enableDeletionVectors", "false");
        overwrite(rows, properties);
    }

    /** The rows may come from an application's session, which gets its own settings back. */
    private void overwrite(Dataset<Row> rows, Map<String, String> properties) {
        RuntimeConfig settings = rows.sparkSession().conf();
        Map<String, String> before = new HashMap<>();
        PARQUET.keySet().stream()
                .filter(key -> settings.getAll().contains(key))
                .forEach(key -> before.put(key, settings.get(key)));
        PARQUET.forEach(settings::set);
        try {
            rows.write()
                    .format("delta")
                    .mode("overwrite")
                    .option("overwriteSchema", "true")
                    .options(properties)
                    .options(writeOptions)
                    .save(folder.uri());
        } finally {
            PARQUET.keySet().forEach(settings::unset);
            before.forEach(settings::set);
        }
    }

    /** Runs a statement as a run's one commit. Delta drops it if a commit since that version carried a transaction. */
    void transact(String runId, long afterVersion, Runnable statement) {
        with(
                Map.of(
                        DELTA + "commitInfo.userMetadata",
                        DeltaLog.OURS + runId,
                        DELTA + "write.txnAppId",
                        "saltworks",
                        DELTA + "write.txnVersion",
                        String.valueOf(afterVersion + 1)),
                statement);
    }

    void apply(Change change) {
        if (change instanceof Change.Replace) {
            overwrite(change.rows(), Map.of());
        } else if (change instanceof Change.Exchange exchange) {
            // One doomed row for each identity, and no new row in the join's key, or the join would be quadratic.
            Column[] identity =
                    exchange.identity().stream().map(ColumnPath::column).toArray(Column[]::new);
            Column number =
                    functions.row_number().over(Window.partitionBy(identity).orderBy(identity[0]));
            Dataset<Row> doomed = exchange.doomed()
                    .withColumn(REMOVE, number)
                    .where(REMOVE + " = 1")
                    .drop(REMOVE);
            merge(
                    marked(change.rows(), Optional.of(doomed)),
                    "t." + MetadataColumns.JOB + " = IF(s." + REMOVE + ", s." + MetadataColumns.JOB + ", NULL) AND "
                            + LatestRowSelector.same(exchange.identity()) + " WHEN MATCHED THEN DELETE");
        } else if (change instanceof Change.Upsert upsert) {
            Dataset<Row> source = marked(change.rows(), upsert.doomed());
            List<ColumnPath> keys = upsert.precedence().keys();
            merge(
                    source,
                    (upsert.bounded() ? KeyRange.of(source, keys) : "") + LatestRowSelector.same(keys)
                            + (upsert.doomed().isPresent() ? " WHEN MATCHED AND s." + REMOVE + " THEN DELETE" : "")
                            + " WHEN MATCHED AND " + upsert.precedence().wins() + " THEN UPDATE SET *");
        } else {
            change.rows().write().format("delta").mode("append").save(folder.uri());
        }
    }

    /** Removals go in as source rows: NOT MATCHED BY SOURCE would rewrite every file of the table. */
    private static Dataset<Row> marked(Dataset<Row> rows, Optional<Dataset<Row>> doomed) {
        Dataset<Row> added = rows.withColumn(REMOVE, functions.lit(false));
        return doomed.map(old -> added.union(old.withColumn(REMOVE, functions.lit(true))))
                .orElse(added);
    }

    /** As SQL, since the builder of Delta 3 is not binary compatible with Delta 4. */
    private void merge(Dataset<Row> source, String onAndWhenMatched) {
        source.createOrReplaceTempView(SOURCE);
        // A small MERGE then writes from one task, in the order of its keys, and not a sliver of them from every core.
        with(
                Map.of("spark.sql.adaptive.coalescePartitions.parallelismFirst", "false"),
                () -> session.sql("MERGE INTO " + name() + " t USING " + SOURCE + " s ON " + onAndWhenMatched
                        + " WHEN NOT MATCHED AND NOT s." + REMOVE + " THEN INSERT *"));
    }

    private void with(Map<String, String> settings, Runnable statement) {
        settings.forEach(session.conf()::set);
        settings.forEach((key, value) -> writeOptions.put(key.substring(key.lastIndexOf('.') + 1), value));
        try {
            statement.run();
        } finally {
            writeOptions.clear();
            settings.keySet().forEach(session.conf()::unset);
        }
    }
}
