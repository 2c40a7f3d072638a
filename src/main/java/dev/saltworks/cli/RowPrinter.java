package dev.saltworks.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.Values;
import dev.saltworks.table.spark.SparkTypes;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Streams rows to the output, with exact numbers.
 *
 * @param limit null for all rows, or for {@link #TABLE_ROWS} in a table
 */
record RowPrinter(Format format, @Nullable Integer limit) {
    static final String LIMIT = "At most this many rows. Default: all, or 100 in a table.";

    /** The default limit of a table, which is buffered in memory to align its columns. */
    private static final int TABLE_ROWS = 100;
    /** Text that a spreadsheet would run as a formula (CSV injection). */
    private static final Pattern FORMULA = Pattern.compile("(?s)[=@\t\r].*|[+-](?![\\d\\s.,()-]*$).*");

    enum Format {
        JSONL,
        JSON,
        CSV,
        TABLE
    }

    RowPrinter {
        if (limit != null && limit < 0) {
            throw new RefusedException("--limit: " + limit + " is below 0. Give a number of rows.");
        }
    }

    /** Returns a result with a warning if the default limit cut rows off. */
    Json print(Dataset<Row> table, PrintWriter out) {
        TextTable grid = new TextTable(40).add(table.columns());
        CsvWriter csv = CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(QuoteStrategies.EMPTY)
                .bufferSize(0)
                .build(out);
        if (format == Format.CSV) {
            csv.writeRecord(Stream.of(table.columns()).map(RowPrinter::cell).toList());
        }
        Json result = forEachRow(table, out::checkError, values -> {
            switch (format) {
                case JSONL, JSON -> out.println(record(table, values));
                case CSV ->
                    csv.writeRecord(values.stream().map(RowPrinter::cell).toList());
                case TABLE ->
                    grid.add(values.stream()
                            .map(value -> Json.of(value).text(""))
                            .toArray(String[]::new));
            }
        });
        if (format == Format.TABLE) {
            grid.print(out, "");
        }
        return result;
    }

    /** Returns the rows in the result, for {@code --json}. */
    Json toJson(Dataset<Row> table) {
        List<Json> rows = new ArrayList<>();
        return forEachRow(table, () -> false, values -> rows.add(record(table, values)))
                .with("rows", rows);
    }

    /** Adds a suffix to duplicate column names, which a query allows and a JSON object does not. */
    private static Json record(Dataset<Row> table, List<Object> values) {
        Map<String, Object> members = new LinkedHashMap<>();
        for (String column : table.columns()) {
            String name = column;
            for (int n = 2; members.containsKey(name); n++) {
                name = column + "_" + n;
            }
            members.put(name, values.get(members.size()));
        }
        return Json.of(members);
    }

    private Json forEachRow(Dataset<Row> table, BooleanSupplier outputClosed, Consumer<List<Object>> action) {
        // Keep partitions small, since each is collected to the driver whole.
        table.sparkSession().conf().set("spark.sql.files.maxPartitionBytes", "32m");
        boolean capped = limit == null && format == Format.TABLE;
        Dataset<Row> distinctNames = table.toDF(IntStream.range(0, table.columns().length)
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new));
        Iterator<Row> rows = (limit != null
                        ? distinctNames.limit(limit)
                        : capped ? distinctNames.limit(TABLE_ROWS + 1) : distinctNames)
                .toLocalIterator();
        // Stop if the pipe was closed, as by head.
        for (long count = 1; rows.hasNext() && (count % 4096 != 0 || !outputClosed.getAsBoolean()); count++) {
            if (capped && count > TABLE_ROWS) {
                return Json.object()
                        .with(
                                "warnings",
                                List.of("These are the first " + TABLE_ROWS + " rows. Use --limit for more."));
            }
            action.accept(new ArrayList<>(SparkTypes.plain(rows.next()).values()));
        }
        return Json.object();
    }

    private static @Nullable String cell(@Nullable Object value) {
        if (value instanceof String text && FORMULA.matcher(text).matches()) {
            return "'" + text;
        }
        return value == null ? null : Values.text(value);
    }
}
