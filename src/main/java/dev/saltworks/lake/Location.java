package dev.saltworks.lake;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A place that holds a revision's rows.
 *
 * @param format {@code delta}, {@code parquet}, {@code csv} or {@code jsonl}
 * @param version of a Delta table; null for the other formats
 * @param options Spark's, for reading it
 * @param size of the files when they were registered, to notice a change; empty for Delta
 */
public record Location(String format, String uri, @Nullable Long version, Map<String, String> options, String size) {
    static final String DELTA = "delta";

    static Location ofTable(String uri, long version) {
        return new Location(DELTA, uri, version, Map.of(), "");
    }

    DataFrameReader reader(SparkSession spark) {
        DataFrameReader reader =
                spark.read().format(format.equals("jsonl") ? "json" : format).options(options);
        return version == null ? reader : reader.option("versionAsOf", version.longValue());
    }

    /** Spark reads a path of plain files as a pattern. */
    String path() {
        return format.equals(DELTA) ? uri : uri.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
    }

    /**
     * The rows. Spark would find a missing file only in the middle of a query, too late to try another location.
     *
     * @param check whether to look for every file of a Delta table now
     */
    Dataset<Row> open(SparkSession spark, StructType schema, boolean check) throws IOException {
        if (!format.equals(DELTA)) {
            String found = sizeOf(spark, uri);
            if (!found.equals(size)) {
                throw new FailedException("It was registered with " + size + ", and now has " + found + ".");
            }
            if (RegisteredCsv.columns(this).isPresent()) {
                return RegisteredCsv.rows(spark, this, schema);
            }
            return (format.equals("parquet") ? reader(spark) : reader(spark).schema(schema))
                    .load(path())
                    .select(ColumnPath.all(schema.fieldNames()));
        }
        Dataset<Row> rows = reader(spark).load(uri);
        for (String file : check ? rows.inputFiles() : new String[0]) {
            Path each = new Path(file);
            FileSystem files = each.getFileSystem(spark.sparkContext().hadoopConfiguration());
            // Delta's versions differ in whether they escape these names.
            if (!files.exists(each) && !(file.contains("%") && files.exists(new Path(URI.create(file))))) {
                throw new FailedException("Its file " + each.getName() + " is gone.");
            }
        }
        // A projection cannot be written to, as the table itself could by an INSERT into its alias.
        return rows.select(ColumnPath.all(rows.columns()));
    }

    static String sizeOf(SparkSession spark, String uri) throws IOException {
        Path path = new Path(uri);
        ContentSummary content =
                path.getFileSystem(spark.sparkContext().hadoopConfiguration()).getContentSummary(path);
        return content.getLength() + " bytes in " + content.getFileCount()
                + (content.getFileCount() == 1 ? " file" : " files");
    }

    public Json toJson() {
        Json json = Json.object().with("format", format).with("uri", uri).with("version", version);
        return format.equals(DELTA) ? json : json.with("options", options).with("size", size);
    }

    static Location fromJson(Json json) {
        Map<String, String> options = new TreeMap<>();
        json.get("options").members().forEach((name, value) -> options.put(name, value.text()));
        return new Location(
                json.get("format").text(),
                json.get("uri").text(),
                json.has("version") ? json.get("version").number(0) : null,
                options,
                json.get("size").text(""));
    }
}
