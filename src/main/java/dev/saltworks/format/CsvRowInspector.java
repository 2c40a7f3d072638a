package dev.saltworks.format;

import de.siegmar.fastcsv.reader.CsvRecord;
import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Warns of CSV lines that may not be records: a second header, a row of totals, lines joined by a stray quote. */
final class CsvRowInspector {
    private static final Pattern TOTAL =
            Pattern.compile("(?iu)\\W*(grand |sub-?)?(totals?|sum|summe|gesamt(summe)?|totale|totaal|overall)\\b.*");

    private static final Pattern GROUPED_BY_POINT = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

    private final List<String> names;
    private final char separator;
    private final long headerLine;
    private final boolean headerHasGaps;

    /** By column, over the lines between the first and the last. */
    private final double[] sums;

    private final double[] firstAmounts;
    private final double[] sumsAtSubtotal;
    private final boolean[] hasBlank;
    private final boolean[] hasWords;
    private final boolean[] hasFigures;

    /** By column: a number such as 1.234, "" if a cell rules out that the point groups thousands, and null if neither was seen. */
    private final @Nullable String[] grouped;

    private @Nullable String subtotal;
    private @Nullable CsvRecord first;
    private @Nullable CsvRecord last;
    private long rows;
    private long joinedAt;

    CsvRowInspector(List<String> names, List<String> header, CsvLayout layout, CsvCellParser cells) {
        this.names = names;
        this.separator = layout.separator();
        this.headerLine = layout.header();
        this.headerHasGaps = header.stream().map(String::strip).distinct().count() < header.size()
                || header.stream().skip(1).anyMatch(String::isBlank);
        this.sums = new double[names.size()];
        this.firstAmounts = new double[names.size()];
        this.sumsAtSubtotal = new double[names.size()];
        // Where cells are separated by semicolons, decimals are mostly written with a comma.
        this.grouped = new String[separator == ';' && cells.equals(CsvCellParser.USUAL) ? names.size() : 0];
        this.hasBlank = new boolean[names.size()];
        this.hasWords = new boolean[names.size()];
        this.hasFigures = new boolean[names.size()];
    }

    void add(CsvRecord row) {
        if (last == null) {
            Arrays.setAll(firstAmounts, column -> amount(cell(row, column)));
        } else if (rows > 1) {
            addInner(last);
        }
        for (int i = 0; i < grouped.length; i++) {
            String cell = cell(row, i);
            if (!"".equals(grouped[i]) && (cell.length() > 4 || cell.contains(".") || cell.matches("\\d{4}"))) {
                grouped[i] = GROUPED_BY_POINT.matcher(cell).matches() ? cell : "";
            }
        }
        joinedAt = joinedAt == 0 && isJoined(row) ? row.getStartingLineNumber() : joinedAt;
        first = first == null ? row : first;
        last = row;
        rows++;
    }

    /** A line between the first and the last. Subtotals do not count towards the totals. */
    private void addInner(CsvRecord row) {
        boolean labelled = row.getFields().stream()
                .anyMatch(cell -> cell.contains("otal") || cell.contains("OTAL") || cell.contains("umme"));
        for (int i = 0; labelled && i < names.size(); i++) {
            double sum = sums[i] + firstAmounts[i];
            if (!hasWords[i] && (equalsSum(row, i, sum) || equalsSum(row, i, sum - sumsAtSubtotal[i]))) {
                subtotal = subtotal != null
                        ? subtotal
                        : "CSV line " + row.getStartingLineNumber() + " looks like a subtotal: its \"" + names.get(i)
                                + "\" is the sum of the lines above. It is stored as a record, so export the file without subtotals, or leave them out when you query.";
                Arrays.setAll(sumsAtSubtotal, column -> sums[column] + firstAmounts[column]);
                return;
            }
        }
        for (int i = 0; i < names.size(); i++) {
            String cell = cell(row, i);
            hasBlank[i] |= cell.isEmpty();
            hasFigures[i] |= isFigure(cell);
            hasWords[i] |= !cell.isEmpty() && !isFigure(cell);
            sums[i] += hasWords[i] ? 0 : amount(cell);
        }
    }

    private static boolean equalsSum(CsvRecord row, int column, double sum) {
        return sum != 0 && Math.abs(amount(cell(row, column)) - sum) <= Math.abs(sum) * 1e-9;
    }

    private static String cell(CsvRecord row, int column) {
        return column < row.getFieldCount() ? row.getField(column).strip() : "";
    }

    /** A number or a date, in any spelling. */
    private static boolean isFigure(String cell) {
        return !cell.isEmpty()
                && (Character.isDigit(cell.charAt(0))
                        || (cell.length() > 1
                                && !Character.isLetter(cell.charAt(0))
                                && Character.isDigit(cell.charAt(1))));
    }

    private static double amount(String cell) {
        Number number = Values.number(cell);
        return number == null ? 0 : number.doubleValue();
    }

    /** Whether it spans several lines, each of which would be a whole record if nothing were quoted. */
    private boolean isJoined(CsvRecord row) {
        for (int i = 0; i < row.getFieldCount(); i++) {
            if (row.getField(i).indexOf('\n') >= 0) {
                return names.size() > 1
                        && String.join(String.valueOf(separator), row.getFields())
                                .lines()
                                .allMatch(line ->
                                        line.chars().filter(c -> c == separator).count() == names.size() - 1);
            }
        }
        return false;
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (joinedAt > 0) {
            warnings.add("CSV line " + joinedAt
                    + " opens a quote that runs over further lines, each of which looks like a record. If the file quotes nothing, set "
                    + Setting.CSV + "={\"" + Setting.CSV_QUOTE + "\":\"\"}.");
        }
        Optional.ofNullable(subtotal).ifPresent(warnings::add);
        IntStream.range(0, grouped.length)
                .filter(i -> StringUtils.isNotEmpty(grouped[i]))
                .findFirst()
                .ifPresent(i -> warnings.add("The CSV column \"" + names.get(i)
                        + "\" has numbers with three digits after a point, which are read as decimals. If the point groups thousands, set "
                        + Setting.CSV
                        + "={\"" + Setting.CSV_DECIMAL + "\":\",\",\"" + Setting.CSV_THOUSANDS + "\":\".\"}; else "
                        + Setting.CSV
                        + "={\"" + Setting.CSV_THOUSANDS + "\":\",\"} ends this warning."));
        if (first == null || last == null || rows < 2) {
            return warnings;
        }
        String skip = "leave it out with " + Setting.CSV + "={\"" + Setting.CSV_SKIP + "\":"
                + first.getStartingLineNumber() + ",\"" + Setting.CSV_HEADER + "\":" + (headerLine - 1) + "}";
        Optional<String> totalsFirst = totals(first, last);
        totalsFirst.ifPresent(found -> warnings.add(found + " If it is no record, " + skip + "."));
        totals(last, first)
                .ifPresent(found -> warnings.add(found + " If it is no record, leave it out with " + Setting.CSV
                        + "={\"" + Setting.CSV_FOOTER + "\":1}."));
        long index = first.getStartingLineNumber() - 1;
        secondHeader(first, last)
                .filter(found -> totalsFirst.isEmpty())
                .ifPresent(found -> warnings.add(found + " If it names the columns, set " + Setting.CSV + "={\""
                        + Setting.CSV_HEADER + "\":" + index + "}; else " + skip + "."));
        return warnings;
    }

    /** A warning if the first or the last line looks like totals; {@code other} is the opposite line. */
    private Optional<String> totals(CsvRecord row, CsvRecord other) {
        int label = -1;
        int summed = -1;
        boolean unlikeOthers = false;
        for (int i = 0; i < names.size(); i++) {
            String cell = cell(row, i);
            String others = cell(other, i);
            double sum = sums[i] + amount(others);
            label = label < 0
                            && TOTAL.matcher(cell).matches()
                            && !TOTAL.matcher(others).matches()
                    ? i
                    : label;
            summed = summed < 0 && !hasWords[i] && equalsSum(row, i, sum) ? i : summed;
            unlikeOthers |= cell.isEmpty()
                    ? !hasBlank[i] && !others.isEmpty()
                    : !isFigure(cell) && !hasWords[i] && isFigure(others);
        }
        boolean isTotals = label >= 0
                ? summed >= 0 || unlikeOthers
                : summed >= 0 && unlikeOthers && rows > 2 && cell(row, 0).isEmpty();
        return !isTotals
                ? Optional.empty()
                : Optional.of("CSV line " + row.getStartingLineNumber() + " looks like a row of totals: "
                        + (summed >= 0
                                ? "its \"" + names.get(summed) + "\" is the sum of the others"
                                : "its \"" + names.get(label) + "\" says so")
                        + ". It is stored as a record.");
    }

    private Optional<String> secondHeader(CsvRecord row, CsvRecord other) {
        List<String> overFigures = new ArrayList<>();

        for (int i = 0; i < names.size(); i++) {
            String cell = cell(row, i);
            String others = cell(other, i);
            if (isFigure(cell)) {
                return Optional.empty();
            }
            if (!cell.isEmpty() && !hasWords[i] && (others.isEmpty() ? hasFigures[i] : isFigure(others))) {
                overFigures.add(names.get(i));
            }
        }
        return overFigures.stream()
                .findFirst()
                .filter(name ->
                        overFigures.size() > 1 || headerHasGaps || cell(row, 0).isEmpty())
                .map(name ->
                        "CSV line " + row.getStartingLineNumber() + " looks like a second header: it has words in \""
                                + name + "\", where the lines below have figures. It is stored as a record.");
    }
}
