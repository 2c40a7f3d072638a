package dev.saltworks.format;

import de.siegmar.fastcsv.reader.CsvRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Holds back the lines at the end of a CSV that are no records: as many as the job says, or else those that read as remarks. */
final class CsvFooter {
    private static final int MAX_LINES = 20;

    private static final Pattern WORDS = Pattern.compile("(?s)(?=.*\\p{L}).*\\S\\s+\\S.*");
    private static final Pattern SENTENCE = Pattern.compile("(?s)(?=.*\\p{L}\\p{L}).*(\\S\\s+\\S+\\s+\\S|\\p{L}: ).*");

    private static final Pattern ERROR = Pattern.compile("(?is)\\W*(error|exception|fatal)\\b[^:]{0,20}:.*");

    private final int declared;
    private final Consumer<CsvRecord> records;
    private final Deque<CsvRecord> held = new ArrayDeque<>();
    private boolean afterBlank;
    private boolean blanksBetweenRecords;
    private boolean spacesInFirstColumn;
    private boolean anyRecord;

    CsvFooter(int declared, Consumer<CsvRecord> records) {
        this.declared = declared;
        this.records = records;
    }

    void blankLine() {
        afterBlank = true;
    }

    /** The next line that is not blank, under a header of this width. */
    void add(CsvRecord row, int width) {
        boolean remark = declared == 0
                && held.size() < MAX_LINES
                && (isError(row)
                        || (width > 1 && (held.isEmpty() ? startsFooter(row, width) : continuesFooter(row, width))));
        held.add(row);
        while (!remark && held.size() > declared) {
            CsvRecord record = held.remove();
            blanksBetweenRecords |= afterBlank && anyRecord;
            spacesInFirstColumn =
                    spacesInFirstColumn || record.getField(0).strip().indexOf(' ') >= 0;
            anyRecord = true;
            records.accept(record);
        }
        afterBlank = false;
    }

    private boolean isError(CsvRecord row) {
        String first = row.getField(0);
        return anyRecord
                && !spacesInFirstColumn
                && first.contains(": ")
                && ERROR.matcher(first).matches();
    }

    private boolean startsFooter(CsvRecord row, int width) {
        int cells = row.getFieldCount();
        boolean separated = afterBlank && !blanksBetweenRecords;
        if (cells == width && !separated) {
            return false;
        }
        String first = row.getField(0);
        if (separated && cells != width) {
            return cells < width
                    ? first.chars().anyMatch(Character::isLetter)
                    : WORDS.matcher(first).matches();
        }
        return CsvLayout.filledCells(row) == 1
                && !spacesInFirstColumn
                && SENTENCE.matcher(first).matches();
    }

    private static boolean continuesFooter(CsvRecord row, int width) {
        return row.getFieldCount() != width || CsvLayout.filledCells(row) == 1;
    }

    /** The footer lines that were detected; none if the job declares their number. */
    List<CsvRecord> found() {
        return declared == 0 ? List.copyOf(held) : List.of();
    }
}
