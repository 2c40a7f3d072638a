package dev.saltworks.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.schema.Values;
import dev.saltworks.table.TableRows;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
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
    Json print(TableRows table, PrintWriter out) {
        TextTable grid = new TextTable(40).add(table.columns().toArray(String[]::new));
        CsvWriter csv = CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(QuoteStrategies.EMPTY)
                .bufferSize(0)
                .build(out);
        if (format == Format.CSV) {
            csv.writeRecord(table.columns().stream().map(RowPrinter::cell).toList());
        }
        List<String> names = distinctNames(table);
        Json result = forEachRow(table, out::checkError, values -> {
            switch (format) {
                case JSONL, JSON -> out.println(record(names, values));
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
    Json toJson(TableRows table) {
        List<Json> rows = new ArrayList<>();
        List<String> names = distinctNames(table);
        return forEachRow(table, () -> false, values -> rows.add(record(names, values)))
                .with("rows", rows);
    }

    /** Adds a suffix to duplicate column names, which a query allows and a JSON object does not. */
    private static List<String> distinctNames(TableRows table) {
        Set<String> names = new LinkedHashSet<>();
        for (String column : table.columns()) {
            String name = column;
            for (int n = 2; !names.add(name); n++) {
                name = column + "_" + n;
            }
        }
        return List.copyOf(names);
    }

    private static Json record(List<String> names, List<@Nullable Object> values) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        names.forEach(name -> members.put(name, values.get(members.size())));
        return Json.of(members);
    }

    private Json forEachRow(TableRows table, BooleanSupplier outputClosed, Consumer<List<@Nullable Object>> action) {
        boolean capped = limit == null && format == Format.TABLE;
        AtomicLong count = new AtomicLong();
        table.forEach(limit != null ? limit : capped ? TABLE_ROWS + 1 : Long.MAX_VALUE, values -> {
            if (count.incrementAndGet() <= TABLE_ROWS || !capped) {
                action.accept(values);
            }
            // Stop if the pipe was closed, as by head.
            return count.get() % 4096 != 0 || !outputClosed.getAsBoolean();
        });
        return capped && count.get() > TABLE_ROWS
                ? Json.object()
                        .with("warnings", List.of("These are the first " + TABLE_ROWS + " rows. Use --limit for more."))
                : Json.object();
    }

    private static @Nullable String cell(@Nullable Object value) {
        if (value instanceof String text && FORMULA.matcher(text).matches()) {
            return "'" + text;
        }
        return value == null ? null : Values.text(value);
    }
}
