package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Decoding;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.lang3.StringUtils;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;

/** A sheet of an Excel workbook as CSV text, so that its title, header and footer are found as in any export. */
final class ExcelSheet extends Reader {
    private static final Pattern FIRST_ENTRY =
            Pattern.compile("(?s)PK\003\004.{26}(\\[Content_Types]\\.xml|_rels/|docProps/|customXml/|xl/)");

    /** What a number format shows as it stands: quoted text, an escaped character, a colour or a locale. */
    private static final Pattern LITERALS = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general");

    private final Iterator<Row> rows;
    private final char decimal;
    private final BodySizeLimiter limiter;
    private final Map<String, Shown> formats = new HashMap<>();
    private CharBuffer line = CharBuffer.allocate(0);
    private int lastRow;
    private int width;

    private enum Shown {
        NUMBER,
        DATE,
        DATE_AND_TIME,
        TIME
    }

    private ExcelSheet(Iterator<Row> rows, char decimal, BodySizeLimiter limiter) {
        this.rows = rows;
        this.decimal = decimal;
        this.limiter = limiter;
    }

    static boolean isWorkbook(String magic, String name) {
        return FIRST_ENTRY.matcher(magic).lookingAt()
                || (magic.startsWith("PK\003\004") && name.matches(".*\\.xls[xm]"));
    }

    /** Hands over the text of the decoding's sheet, or else of the only one that has cells. */
    static void read(InputStream body, Decoding decoding, BodySizeLimiter limiter, IOConsumer<Reader> reader)
            throws IOException {
        try (TempCopy copy = TempCopy.of(body, limiter)) {
            checkSizes(copy.file(), limiter);
            try (ReadableWorkbook workbook =
                    new ReadableWorkbook(copy.file().toFile(), new ReadingOptions(true, false))) {
                Optional<Sheet> sheet = choose(workbook, decoding.sheet());
                try (Stream<Row> rows =
                        sheet.isEmpty() ? Stream.empty() : sheet.get().openStream()) {
                    reader.accept(new ExcelSheet(
                            rows.iterator(), decoding.csv().cells().decimal(), limiter));
                }
            } catch (FailedException | UncheckedIOException e) {
                throw e;
            } catch (RuntimeException e) {
                // The library has no one type for a damaged file.
                throw new MalformedBodyException("it is not a whole, valid Excel workbook (" + e.getMessage() + ")");
            }
        }
    }

    /** Unpacks it once unread, since the sizes that a zip states may be false. */
    private static void checkSizes(Path file, BodySizeLimiter limiter) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile(), ISO_8859_1)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                long bytes =
                        limiter.transfer(limiter.unpacked(zip.getInputStream(entry)), OutputStream.nullOutputStream());
                if (entry.getName().matches("(?i).*(sharedStrings|styles|workbook)\\.xml")) {
                    limiter.hold(bytes, "The workbook's text", "Save it as CSV");
                }
            }
        }
    }

    private static Optional<Sheet> choose(ReadableWorkbook workbook, String name) throws IOException {
        List<Sheet> sheets = workbook.getSheets().toList();
        List<Sheet> matching = new ArrayList<>();
        for (Sheet sheet : sheets) {
            if (name.isEmpty() ? isFilled(sheet) : sheet.getName().strip().equalsIgnoreCase(name.strip())) {
                matching.add(sheet);
            }
        }
        if (matching.size() > 1 || (matching.isEmpty() && !name.isEmpty())) {
            throw new FailedException("The workbook has the sheets "
                    + Json.of(sheets.stream().map(Sheet::getName).toList())
                    + (name.isEmpty() ? "" : ", and none named \"" + name + "\"") + ". Name one in " + Setting.SHEET
                    + ".");
        }
        return matching.stream().findFirst();
    }

    private static boolean isFilled(Sheet sheet) throws IOException {
        if (sheet.getVisibility() != SheetVisibility.VISIBLE) {
            return false;
        }
        try (Stream<Row> rows = sheet.openStream()) {
            return rows.anyMatch(row -> row.stream()
                    .anyMatch(cell -> cell != null && !cell.getText().isBlank()));
        }
    }

    @Override
    public int read(char[] into, int offset, int length) {
        if (!line.hasRemaining()) {
            if (!rows.hasNext()) {
                return -1;
            }
            line = CharBuffer.wrap(csv(rows.next()));
            limiter.recordEnded();
            limiter.decoded(line.length());
        }
        int count = Math.min(length, line.remaining());
        line.get(into, offset, count);
        return count;
    }

    /** A sheet leaves out empty rows, and the empty cells at a row's end. Both are put back. */
    private String csv(Row row) {
        List<String> cells =
                row.stream().map(cell -> cell == null ? "" : text(cell)).toList();
        for (int column = width; column < cells.size(); column++) {
            width = cells.get(column).isEmpty() ? width : column + 1;
        }
        String gap = "\n".repeat(Math.max(0, Math.min(row.getRowNum() - lastRow - 1, 1 << 20)));
        lastRow = row.getRowNum();
        return IntStream.range(0, width)
                .mapToObj(column ->
                        column < cells.size() ? '"' + cells.get(column).replace("\"", "\"\"") + '"' : "")
                .collect(Collectors.joining(",", gap, "\n"));
    }

    private String text(Cell cell) {
        if (!(cell.getValue() instanceof BigDecimal number)) {
            return cell.getValue() == null
                    ? Objects.toString(cell.getRawValue(), "")
                    : cell.getValue().toString();
        }
        Shown shown = formats.computeIfAbsent(
                cell.getDataFormatId() + ":" + cell.getDataFormatString(), unused -> shown(cell));
        if (shown == Shown.NUMBER || number.signum() < 0) {
            // Excel writes 1.1 as 1.1000000000000001.
            BigDecimal exact =
                    number.scale() > 0 && Values.ofDouble(number.doubleValue()) instanceof BigDecimal shortest
                            ? shortest
                            : number;
            return (Math.abs(exact.scale()) > 400
                            ? exact.toString()
                            : exact.stripTrailingZeros().toPlainString())
                    .replace('.', decimal);
        }
        LocalDateTime time = cell.asDate();
        if (shown == Shown.TIME && number.compareTo(BigDecimal.ONE) < 0) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        return shown == Shown.DATE && time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? time.toLocalDate().toString()
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }

    /** A date is a count of days, which only its cell's format tells from a number. */
    private static Shown shown(Cell cell) {
        int id = Objects.requireNonNullElse(cell.getDataFormatId(), 0);
        if (cell.getDataFormatString() == null) {
            boolean isEastAsianDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
            return isEastAsianDate ? Shown.DATE : Shown.NUMBER;
        }
        String letters = LITERALS.matcher(cell.getDataFormatString().toLowerCase(Locale.ROOT))
                .replaceAll("");
        boolean hasTime = StringUtils.containsAny(letters, "hs");
        if (letters.contains("[")) {
            return Shown.NUMBER;
        }
        if (StringUtils.containsAny(letters, hasTime ? "yd" : "ymd")) {
            return hasTime ? Shown.DATE_AND_TIME : Shown.DATE;
        }
        return hasTime ? Shown.TIME : Shown.NUMBER;
    }

    @Override
    public void close() {
        // The rows are closed by whoever opened them.
    }
}
