package dev.saltworks.format;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.saltworks.api.FailedException;
import dev.saltworks.schema.ColumnNames;
import dev.saltworks.schema.ObservedTypes;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Decoding;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads CSV and TSV. An empty cell is null, and a cell is a number or a flag only if it would be written back the same. */
final class CsvRecords {
    private final Decoding.Csv csv;
    private final CsvLayout layout;
    private final ExpectedColumns expected;
    private final RecordBuffer records;
    private final List<String> warnings;
    private List<String> header = List.of();
    private List<String> names = List.of();
    private @Nullable CsvRowInspector inspector;
    private long firstShort;
    private boolean lastIsShort;
    private long firstRepeatedHeader;

    private CsvRecords(
            Decoding.Csv csv, CsvLayout layout, ExpectedColumns expected, RecordBuffer records, List<String> warnings) {
        this.csv = csv;
        this.layout = layout;
        this.expected = expected;
        this.records = records;
        this.warnings = warnings;
    }

    /**
     * Reads to the end.
     *
     * @param declaredCsv whether the job, the content type or the name said that this is CSV
     */
    static Body.Csv read(
            Reader body,
            Decoding.Csv csv,
            ExpectedColumns expected,
            boolean declaredCsv,
            RecordBuffer records,
            BodySizeLimiter limiter,
            List<String> warnings)
            throws IOException {
        CsvText text = new CsvText(body, csv.quote(), csv.escape());
        BufferedReader in = new BufferedReader(text);
        CsvRecords reader = new CsvRecords(csv, CsvLayout.of(in, csv, expected), expected, records, warnings);
        long before = records.size();
        List<CsvRecord> footer = reader.readLines(in, limiter);
        if (reader.lastIsShort && text.endedInsideLine() && footer.isEmpty() && csv.footer() == 0) {
            throw new MalformedBodyException("its last CSV line stops short. If that is a footer, set "
                    + Setting.CSV_FOOTER + " in " + Setting.CSV);
        }
        if (!declaredCsv && (records.size() == before || reader.names.size() < 2)) {
            throw new MalformedBodyException(
                    "it is plain text. If that is CSV, set " + Setting.FORMAT + " to " + Setting.CSV_FORMAT);
        }
        reader.warn(footer);
        return new Body.Csv(
                reader.layout.header() > 0 ? reader.names : List.of(),
                reader.layout.spaced(),
                footer.stream().map(line -> String.join(" ", line.getFields())).collect(Collectors.joining("\n")),
                reader.firstShort);
    }

    /** Returns the lines that were taken for a footer. */
    private List<CsvRecord> readLines(Reader in, BodySizeLimiter limiter) throws IOException {
        CsvFooter footer = new CsvFooter(csv.footer(), this::add);
        try {
            for (CsvRecord row : layout.records(in, csv.quote())) {
                long line = row.getStartingLineNumber();
                if (line < layout.header()) {
                    continue;
                }
                if (CsvLayout.isBlank(row.getFields())) {
                    footer.blankLine();
                    continue;
                }
                if (names.isEmpty() && layout.header() > 0) {
                    header = row.getFields();
                    name(header);
                } else if (line > csv.skip()) {
                    footer.add(row, names.size());
                }
                limiter.recordEnded();
            }
            return footer.found();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            Optional<FailedException> limit = FailedException.within(e);
            if (limit.isPresent()) {
                throw limit.get();
            }
            throw new MalformedBodyException("it is not valid CSV (" + e.getMessage()
                    + (e.getCause() == null ? "" : ": " + e.getCause().getMessage())
                    + "). If quotes are escaped with a backslash, set " + Setting.CSV_ESCAPE + " in " + Setting.CSV
                    + "; if nothing is quoted, set its " + Setting.CSV_QUOTE + " to \"\"");
        }
    }

    private void add(CsvRecord row) {
        long line = row.getStartingLineNumber();
        if (header.size() > 1
                && row.getField(0).equals(header.get(0))
                && row.getFields().equals(header)) {
            firstRepeatedHeader = firstRepeatedHeader == 0 ? line : firstRepeatedHeader;
            return;
        }
        records.add(record(row));
        inspector = inspector == null ? new CsvRowInspector(names, header, layout, csv.cells()) : inspector;
        inspector.add(row);
        lastIsShort = row.getFieldCount() < names.size();
        firstShort = firstShort == 0 && lastIsShort ? line : firstShort;
    }

    private void warn(List<CsvRecord> footer) {
        if (layout.titled()) {
            warnings.add("The CSV header was found on line " + layout.header()
                    + ", below what looks like a title. If that is wrong, set " + Setting.CSV_HEADER + " in "
                    + Setting.CSV
                    + ".");
        }
        if (!footer.isEmpty()) {
            warnings.add("The CSV ends in what looks like a footer, from line "
                    + footer.get(0).getStartingLineNumber()
                    + " on, which is left out. If that is right, " + Setting.CSV + "={\"" + Setting.CSV_FOOTER + "\":"
                    + footer.size()
                    + "} ends this warning.");
        }
        if (firstRepeatedHeader > 0) {
            warnings.add("CSV line " + firstRepeatedHeader + " repeats the header, and is left out.");
        }
        if (firstShort > 0) {
            warnings.add("Some CSV lines have fewer cells than the header, the first being line " + firstShort
                    + ". The missing cells are null. If they are a footer, set " + Setting.CSV_FOOTER + " in "
                    + Setting.CSV + ".");
        }
        if (inspector != null) {
            warnings.addAll(inspector.warnings());
        }
    }

    private void name(List<String> cells) {
        if (cells.size() > ObservedTypes.MAX_COLUMNS) {
            throw new FailedException("The CSV has over " + ObservedTypes.MAX_COLUMNS
                    + " columns, which is the limit. Check" + " its separator and line ends.");
        }
        Set<String> taken = new LinkedHashSet<>();
        List<String> given = cells.stream().map(String::strip).toList();
        for (String cell : given) {
            taken.add(ColumnNames.free(cell.isEmpty() ? "col" + taken.size() : expected.nameFor(cell, given), taken));
        }
        names = List.copyOf(taken);
    }

    /** Without a header, the declared names go to the projected columns in order. */
    private void nameByIndex(int width) {
        List<String> cells = new ArrayList<>(Collections.nCopies(width, ""));
        for (int i = 0; i < csv.names().size(); i++) {
            int column = csv.projection().isEmpty()
                    ? i
                    : i < csv.projection().size() ? csv.projection().get(i) : width;
            if (column < width) {
                cells.set(column, csv.names().get(i));
            }
        }
        name(cells);
    }

    private Map<String, Object> record(CsvRecord row) {
        int width = row.getFieldCount();
        if (names.isEmpty()) {
            nameByIndex(width);
        }
        if (width > names.size() && !CsvLayout.isBlank(row.getFields().subList(names.size(), width))) {
            throw new FailedException("CSV line " + row.getStartingLineNumber() + " has " + width + " cells, and the"
                    + " header " + names.size() + ". A cell that holds the separator needs quotes; if the header is"
                    + " elsewhere or the separator another, set " + Setting.CSV_HEADER + " or " + Setting.CSV_SEPARATOR
                    + " in " + Setting.CSV
                    + ".");
        }
        Map<String, Object> record = new LinkedHashMap<>();
        int count = csv.projection().isEmpty() ? names.size() : csv.projection().size();
        for (int i = 0; i < count; i++) {
            int column = csv.projection().isEmpty() ? i : csv.projection().get(i);
            if (column >= names.size()) {
                throw new FailedException(Setting.CSV + ": " + Setting.CSV_PROJECTION + " names column " + column
                        + ", and the CSV has only " + names.size() + ". Count them from 0.");
            }
            String cell = column < width ? row.getField(column) : "";
            record.put(names.get(column), value(cell, names.get(column)));
        }
        return record;
    }

    private @Nullable Object value(String cell, String column) {
        if (cell.isEmpty() || (!csv.nulls().isEmpty() && csv.nulls().contains(cell.strip()))) {
            return null;
        }
        if (csv.cells().allText()
                || (cell.indexOf('.') >= 0
                        && (csv.cells().decimal() != '.' || csv.keys().contains(column)))) {
            return cell;
        }
        if (cell.equals("true") || cell.equals("false")) {
            return Boolean.valueOf(cell);
        }
        Number number = Values.number(cell);
        boolean same = number != null
                && (number instanceof BigDecimal decimal
                        ? Math.abs(decimal.scale()) <= cell.length()
                                && decimal.toPlainString().equals(cell)
                        : number.toString().equals(cell));
        return same ? number : cell;
    }
}
