package dev.saltworks.config.dil;

import dev.saltworks.settings.Setting;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one list of job properties. The JSON Schema and the docs' tables are checked against it. */
enum Property {
    ASSET("sw.asset", Form.TEXT, Use.OURS, Setting.ASSET),
    TIMEZONE("sw.timezone", Form.TEXT, Use.OURS),
    TIME_FIELD("sw.time.field", Form.TEXT_OR_OBJECT, Use.OURS, Setting.TIME_FIELD),
    WINDOW_WHOLE("sw.window.whole", Form.FLAG, Use.OURS, Setting.WHOLE_WINDOWS),
    WINDOW_END("sw.window.end", Form.TEXT, Use.OURS, Setting.WINDOW_END),
    CONNECTIONS("sw.connections", Form.NUMBER, Use.OURS, Setting.CONNECTIONS),
    RATE_LIMIT("sw.rate.limit", Form.TEXT, Use.OURS, Setting.RATE),
    RETRIES("sw.retries", Form.NUMBER, Use.OURS, Setting.RETRIES),
    TIMEOUT("sw.timeout.seconds", Form.NUMBER, Use.OURS, Setting.TIMEOUT),
    RESPONSES("sw.responses", Form.ARRAY, Use.OURS, Setting.RESPONSE_RULES),
    SKEW("sw.skew", Form.TEXT, Use.OURS),
    ENGINE("sw.engine", Form.TEXT, Use.OURS),
    SPLIT_RANGE("sw.split.range", Form.OBJECT, Use.OURS, Setting.ID_RANGE),
    RESULT_CAP("sw.result.cap", Form.NUMBER, Use.OURS, Setting.RESULT_CAP),
    PAGE_NEXT("sw.page.next", Form.TEXT, Use.OURS, Setting.NEXT_PAGE),
    PAGE_MORE("sw.page.more", Form.TEXT, Use.OURS, Setting.MORE_PAGES),
    TOTAL_CHECK("sw.total.check", Form.TEXT, Use.OURS, Setting.TOTAL_CHECK),
    OAUTH2("sw.oauth2", Form.OBJECT, Use.OURS, Setting.OAUTH2),
    JSON_FIELDS("sw.json.fields", Form.NAMES, Use.OURS, Setting.JSON_FIELDS),
    DELETES("sw.deletes", Form.FLAG, Use.OURS, Setting.DELETES),
    DELETES_MAX_SHARE("sw.deletes.max.share", Form.NUMBER, Use.OURS, Setting.MAX_DELETED_SHARE),
    MAX_REJECTED("sw.max.rejected", Form.NUMBER, Use.OURS, Setting.MAX_REJECTED),
    RETENTION("sw.retention.days", Form.NUMBER, Use.OURS, Setting.RETENTION),
    FILE_ROWS("sw.file.rows", Form.NUMBER, Use.OURS),
    UPKEEP("sw.upkeep", Form.FLAG, Use.OURS),
    METASTORE_TABLE("sw.table", Form.TEXT, Use.OURS, Setting.METASTORE_TABLE),
    BATCH_SIZE("sw.batch.size", Form.NUMBER, Use.OURS),
    BATCH_FIELD("sw.batch.field", Form.TEXT, Use.OURS),
    IDEMPOTENCY_HEADER("sw.idempotency.header", Form.TEXT, Use.OURS),

    IS_FULL("extract.is.full", Form.FLAG, Use.DIL),
    DELTA_FIELDS("extract.delta.fields", Form.NAMES, Use.DIL, Setting.VERSION_FIELDS),
    PRIMARY_KEYS("extract.primary.key.fields", Form.NAMES, Use.DIL, Setting.KEY),
    TABLE_NAME("extract.table.name", Form.TEXT, Use.DIL),
    TABLE_TYPE("extract.table.type", Form.TEXT, Use.DIL, Setting.WRITE_MODE),
    COMMIT_POLICY("job.commit.policy", Form.TEXT, Use.DIL),
    JOB_NAME("job.name", Form.TEXT, Use.DIL),
    ABSTINENT("ms.abstinent.period.days", Form.NUMBER, Use.DIL),
    AUTHENTICATION("ms.authentication", Form.OBJECT, Use.DIL),
    BACKFILL("ms.backfill", Form.FLAG, Use.DIL),
    CALL_INTERVAL("ms.call.interval.millis", Form.NUMBER, Use.DIL),
    CSV("ms.csv", Form.OBJECT, Use.DIL, Setting.CSV),
    DEFAULT_TYPE("ms.data.default.type", Form.OBJECT, Use.DIL, Setting.TYPES),
    DATA_FIELD("ms.data.field", Form.TEXT, Use.DIL, Setting.RECORDS),
    DERIVED_FIELDS("ms.derived.fields", Form.ARRAY, Use.DIL, Setting.DERIVED_FIELDS),
    ENABLE_CLEANSING("ms.enable.cleansing", Form.FLAG, Use.DIL),
    DYNAMIC_FULL_LOAD("ms.enable.dynamic.full.load", Form.FLAG, Use.DIL),
    SCHEMA_FILTERING("ms.enable.schema.based.filtering", Form.FLAG, Use.DIL, Setting.SCHEMA_FILTERING),
    EXTRACTOR("ms.extractor.class", Form.TEXT, Use.DIL, Setting.FORMAT),
    GRACE("ms.grace.period.days", Form.NUMBER, Use.DIL),
    HEADERS("ms.http.request.headers", Form.OBJECT, Use.DIL),
    METHOD("ms.http.request.method", Form.TEXT, Use.DIL),
    RESPONSE_TYPE("ms.http.response.type", Form.OBJECT, Use.DIL, Setting.CONTENT_TYPE),
    STATUSES("ms.http.statuses", Form.OBJECT, Use.DIL, Setting.STATUSES),
    OUTPUT_SCHEMA("ms.output.schema", Form.ARRAY, Use.DIL, Setting.SCHEMA),
    PAGINATION("ms.pagination", Form.OBJECT, Use.DIL),
    PARAMETERS("ms.parameters", Form.ARRAY, Use.DIL, Setting.PARAMETERS),
    CLEANSING("ms.schema.cleansing", Form.OBJECT, Use.DIL),
    SECONDARY_INPUT("ms.secondary.input", Form.ARRAY, Use.DIL, Setting.SECONDARY_INPUT),
    SESSION_KEY("ms.session.key.field", Form.OBJECT, Use.DIL, Setting.CURSOR),
    CHARSET("ms.source.data.character.set", Form.TEXT, Use.DIL, Setting.CHARSET),
    SOURCE_URI("ms.source.uri", Form.TEXT, Use.DIL, Setting.URL),
    SSL("ms.ssl", Form.OBJECT, Use.DIL, Setting.TLS),
    TOTAL_COUNT("ms.total.count.field", Form.TEXT, Use.DIL, Setting.TOTAL),
    WAIT_TIMEOUT("ms.wait.timeout.seconds", Form.NUMBER, Use.DIL, Setting.MAX_WAIT),
    WATERMARK("ms.watermark", Form.ARRAY, Use.DIL, Setting.TIME_RANGE),
    MIN_RECORDS("ms.work.unit.min.records", Form.NUMBER, Use.DIL, Setting.MIN_RECORDS),
    MIN_UNITS("ms.work.unit.min.units", Form.NUMBER, Use.DIL, Setting.MIN_UNITS),
    PACING("ms.work.unit.pacing.seconds", Form.NUMBER, Use.DIL),
    PARALLELISM_MAX("ms.work.unit.parallelism.max", Form.NUMBER, Use.DIL, Setting.MAX_UNITS),
    PARTIAL_PARTITION("ms.work.unit.partial.partition", Form.FLAG, Use.DIL),
    PARTITION("ms.work.unit.partition", Form.TEXT_OR_OBJECT, Use.DIL, Setting.WINDOW),
    PREPROCESSORS("ms.extract.preprocessors", Form.NAMES, Use.DIL, Setting.PREPROCESSORS),
    PREPROCESSOR_PARAMETERS("ms.extract.preprocessor.parameters", Form.OBJECT, Use.DIL, Setting.PGP_KEY),
    JDBC_STATEMENT("ms.jdbc.statement", Form.TEXT, Use.DIL, Setting.STATEMENT),
    JDBC_NAMES("ms.jdbc.schema.refactor", Form.TEXT, Use.DIL),
    FILES_PATTERN("ms.source.files.pattern", Form.TEXT, Use.DIL, Setting.FILE_PATTERN),
    S3("ms.source.s3.parameters", Form.OBJECT, Use.DIL),
    SFTP_TIMEOUT("ms.sftp.conn.timeout.millis", Form.NUMBER, Use.DIL),
    DUMP_FOLDER("data.publisher.final.dir", Form.TEXT, Use.DIL, Setting.DUMP_FOLDER),
    DUMP_NAME("ms.extractor.target.file.name", Form.TEXT, Use.DIL, Setting.DUMP_NAME),
    DUMP_PERMISSION("ms.extractor.target.file.permission", Form.NUMBER, Use.DIL),
    VALIDATION("ms.validation.attributes", Form.OBJECT, Use.DIL, Setting.VALIDATION),
    SOURCE_CLASS("source.class", Form.TEXT, Use.DIL),
    HOST("source.conn.host", Form.TEXT, Use.DIL),
    PORT("source.conn.port", Form.NUMBER, Use.DIL),
    KNOWN_HOSTS("source.conn.known.hosts", Form.TEXT, Use.DIL, Setting.KNOWN_HOSTS),
    PRIVATE_KEY("source.conn.private.key", Form.TEXT, Use.DIL, Setting.PRIVATE_KEY),
    PASSWORD("source.conn.password", Form.TEXT, Use.DIL, Setting.PASSWORD),
    PROXY_PORT("source.conn.use.proxy.port", Form.NUMBER, Use.DIL),
    PROXY_HOST("source.conn.use.proxy.url", Form.TEXT, Use.DIL),
    USERNAME("source.conn.username", Form.TEXT, Use.DIL, Setting.USER),
    THREAD_POOL("taskexecutor.threadpool.size", Form.NUMBER, Use.DIL);

    /** DIL's properties that tune its own machinery. They are accepted, and listed as ignored. */
    static final Set<String> PLUMBING = Set.of(
            "ms.audit.enabled",
            "ms.connection.client.factory",
            "ms.data.explicit.eof",
            "ms.http.conn.max",
            "ms.http.conn.per.route.max",
            "ms.http.conn.ttl.seconds",
            "ms.metrics.enabled",
            "ms.s3.list.max.keys");

    /** DIL's properties that are refused, each with what to do instead. */
    static final Map<String, String> NOT_BUILT = notBuilt();

    enum Form {
        TEXT,
        NUMBER,
        FLAG,
        /** Names, as an array or with commas between them. */
        NAMES,
        OBJECT,
        ARRAY,
        TEXT_OR_OBJECT
    }

    enum Use {
        OURS,
        DIL
    }

    final String property;
    final Form form;
    final Use use;

    private final @Nullable Setting setting;

    Property(String property, Form form, Use use) {
        this(property, form, use, null);
    }

    /** One that messages outside this package refer to as the setting. */
    Property(String property, Form form, Use use, @Nullable Setting setting) {
        this.setting = setting;
        this.property = property;
        this.form = form;
        this.use = use;
    }

    static Optional<Property> named(String property) {
        return Stream.of(values()).filter(key -> key.property.equals(property)).findFirst();
    }

    static String nameOf(Setting setting) {
        return switch (setting) {
            case CSV_FOOTER -> "footerLines";
            case CSV_HEADER -> "columnHeaderIndex";
            case CSV_SKIP -> "linesToSkip";
            case CSV_QUOTE -> "quoteCharacter";
            case CSV_ESCAPE -> "escapeCharacter";
            case CSV_SEPARATOR -> "fieldSeparator";
            case CSV_PROJECTION -> "columnProjection";
            case CSV_NULLS -> "nullValues";
            case CSV_DECIMAL -> "decimalSeparator";
            case CSV_THOUSANDS -> "thousandsSeparator";
            case CSV_FORMAT -> "CsvExtractor";
            case PGP_STEP -> "GpgDecryptProcessor";
            case TRUST_STORE -> "trustStorePath";
            case ERROR_COLUMN -> "errorColumn";
            case FAILED_STATUS -> "failCondition";
            default ->
                Stream.of(values())
                        .filter(key -> key.setting == setting)
                        .findFirst()
                        .orElseThrow()
                        .property;
        };
    }

    /** Whether a change of it can change what a request for a given unit and interval stages. */
    boolean shapesStaging() {
        return switch (this) {
            case TIMEZONE,
                    WINDOW_END,
                    WINDOW_WHOLE,
                    TIME_FIELD,
                    RESPONSES,
                    SPLIT_RANGE,
                    RESULT_CAP,
                    PAGE_NEXT,
                    PAGE_MORE,
                    TOTAL_CHECK,
                    JSON_FIELDS,
                    PRIMARY_KEYS,
                    CSV,
                    DATA_FIELD,
                    DERIVED_FIELDS,
                    EXTRACTOR,
                    HEADERS,
                    METHOD,
                    STATUSES,
                    OUTPUT_SCHEMA,
                    PAGINATION,
                    PARAMETERS,
                    SESSION_KEY,
                    CHARSET,
                    SOURCE_URI,
                    TOTAL_COUNT,
                    USERNAME,
                    JDBC_STATEMENT,
                    JDBC_NAMES,
                    HOST,
                    PORT,
                    DUMP_FOLDER,
                    DUMP_NAME,
                    PREPROCESSORS -> true;
            default -> false;
        };
    }

    private static Map<String, String> notBuilt() {
        Map<String, String> remedies = new TreeMap<>();
        BiConsumer<String, String> refuse =
                (names, remedy) -> Stream.of(names.split(" ")).forEach(name -> remedies.put(name, remedy));
        refuse.accept(
                "ms.csv.column.header ms.csv.column.header.index ms.csv.column.projection ms.csv.default.field.type"
                        + " ms.csv.escape.character ms.csv.quote.character ms.csv.separator ms.csv.skip.lines",
                "Use the member of ms.csv that replaced it.");
        refuse.accept(
                "ms.activation.property ms.aux.keys ms.payload.property ms.watermark.groups ms.work.unit.scheduling.starttime",
                "Remove it: it passes values between DIL's own parts.");
        refuse.accept(
                "ms.converter.csv.max.failures ms.converter.keep.null.strings ms.normalizer.batch.size"
                        + " ms.hdfs.reader.parse.json.strings ms.encryption.fields",
                "Remove it, and do that step on the table afterwards.");
        refuse.accept(
                "ms.source.schema.urn ms.target.schema ms.target.schema.urn", "Declare types in ms.output.schema.");
        refuse.accept("ms.secret.manager.class", "Refer to secrets as ${env:NAME}, ${file:URI} or ${conf:KEY}.");
        refuse.accept("ms.http.status.reasons", "Write a rule in sw.responses.");
        refuse.accept("ms.retention", "Use sw.retention.days.");
        refuse.accept("ms.range.generator.batch.size ms.range.generator.max.value", "Use sw.split.range.");
        refuse.accept(
                "ms.kafka ms.kafka.audit.topic.name ms.kafka.brokers ms.kafka.clientId ms.kafka.schema.registry.url"
                        + " ms.reporter.class",
                "Remove it: each run leaves its record in the lake.");
        return Collections.unmodifiableMap(remedies);
    }
}
