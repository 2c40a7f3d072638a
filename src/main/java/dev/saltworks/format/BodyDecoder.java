package dev.saltworks.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.FailedException;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Decoding;
import dev.saltworks.spec.Decoding.Format;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.IllegalCharsetNameException;
import java.nio.charset.StandardCharsets;
import java.nio.charset.UnsupportedCharsetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks a body, finds out its format and character set, and reads its records. */
public final class BodyDecoder {
    /** A zip of gzips inside a gzipped response is the most that real sources do. */
    private static final int MAX_LAYERS = 3;

    private static final int HEAD_BYTES = 512;

    /** A zip's closing record, with the longest comment. */
    private static final int ZIP_END_BYTES = 22 + 0xFFFF;

    private static final Pattern CHARSET = Pattern.compile("charset\\s*=\\s*\"?([^\\s;\"]+)");

    private static final Pattern CSV_TYPE = Pattern.compile(".*(csv|tab-separated|tsv).*");
    private static final Pattern CSV_NAME = Pattern.compile(".*\\.(csv|tsv|tab)");
    private static final Pattern JSON_LINES_TYPE = Pattern.compile(".*(ndjson|jsonl|json-?lines).*");
    private static final Pattern JSON_LINES_NAME = Pattern.compile(".*\\.(ndjson|jsonl)");
    private static final Pattern HTML =
            Pattern.compile("(?is)(<\\?xml[^>]*>\\s*)?<(!doctype\\s+html|html|head|body)[\\s>].*");

    private final Decoding decoding;
    private final String contentType;
    private final ExpectedColumns expected;
    private final BodySizeLimiter limiter = new BodySizeLimiter(this::holdLargeRecord);
    private final RecordBuffer records;
    private final List<String> warnings = new ArrayList<>();
    private @Nullable Object envelope;
    private boolean hasData = true;
    private boolean readsCsv;
    private Body.@Nullable Csv csv;

    private BodyDecoder(Decoding decoding, String contentType, ExpectedColumns expected, Overflow.Factory overflows) {
        this.records = new RecordBuffer(limiter::bytes, () -> overflows.open(readsCsv));
        this.decoding = decoding;
        this.contentType = contentType.toLowerCase(Locale.ROOT);
        this.expected = expected;
    }

    /**
     * Reads a body to its end.
     *
     * @param contentType as the sender gave it; may be empty
     * @param name the file's name or the address's last part, whose ending hints at the format
     * @param expected helps to find a CSV header, and to name its columns
     * @throws MalformedBodyException if it does not parse
     * @throws FailedException if it passes a limit, or needs a setting to be read
     */
    public static Body read(
            InputStream in,
            String contentType,
            String name,
            Decoding decoding,
            ExpectedColumns expected,
            Overflow.Factory overflows)
            throws IOException {
        return new BodyDecoder(decoding, contentType, expected, overflows).read(in, name);
    }

    /** As above, with a large body's records in the temporary folder. */
    public static Body read(
            InputStream in, String contentType, String name, Decoding decoding, ExpectedColumns expected)
            throws IOException {
        return read(in, contentType, name, decoding, expected, Overflow.TEMP_FILE);
    }

    /** As {@link #read}, for one pass over a file of any size: each record goes to the consumer, and the body keeps none. */
    public static Body scan(InputStream in, String name, Decoding decoding, Consumer<Map<String, Object>> records)
            throws IOException {
        BodyDecoder decoder = new BodyDecoder(decoding, "", ExpectedColumns.NONE, Overflow.TEMP_FILE);
        decoder.records.streamTo(records);
        return decoder.read(in, name);
    }

    /** Strips the advice about job properties from a message, for files that are read without a job. */
    public static String withoutAdvice(String message) {
        return message.replaceFirst("(?s)(\\. If |; if | \\(name its character set).*", ".");
    }

    private Body read(InputStream in, String name) throws IOException {
        boolean whole = false;
        try {
            unpack(limiter.packed(in), name.toLowerCase(Locale.ROOT), 0);
            whole = true;
            return new Body(records, envelope, hasData, Map.of(), csv, warnings);
        } catch (ZipException e) {
            throw new MalformedBodyException("it does not unpack (" + e.getMessage() + ")");
        } finally {
            if (!whole) {
                records.close();
            }
        }
    }

    private void holdLargeRecord() {
        records.expectLarge();
    }

    private void unpack(InputStream raw, String name, int layers) throws IOException {
        PushbackInputStream in = new PushbackInputStream(raw, HEAD_BYTES);
        byte[] head = in.readNBytes(HEAD_BYTES);
        in.unread(head);
        ContainerFormat container = ContainerFormat.of(head);
        if (ExcelSheet.isWorkbook(new String(head, ISO_8859_1), name)) {
            ExcelSheet.read(
                    in,
                    decoding,
                    limiter,
                    sheet -> readCsv(sheet, decoding.csv().plain(), true));
        } else if (container == ContainerFormat.NONE) {
            parse(limiter.unpacked(in), head, name, layers > 0);
        } else if (layers == MAX_LAYERS) {
            throw new FailedException("The body is packed over " + MAX_LAYERS + " times, which is the limit.");
        } else if (container == ContainerFormat.GZIP) {
            unpack(new GzipMembers(in), container.unwrapped(name), layers + 1);
        } else if (container == ContainerFormat.PGP) {
            if (decoding.pgp() == null) {
                throw new FailedException("It is encrypted with PGP. List " + Setting.PGP_STEP + " in "
                        + Setting.PREPROCESSORS + ", and give its key in " + Setting.PGP_KEY + ".");
            }
            Pgp.decrypt(in, decoding.pgp(), clear -> unpack(clear, container.unwrapped(name), layers + 1));
        } else {
            unzip(in, layers);
        }
    }

    private void unzip(InputStream in, int layers) throws IOException {
        TailStream tail = new TailStream(in, ZIP_END_BYTES);
        ZipInputStream zip = new ZipInputStream(new BufferedInputStream(tail, ZIP_END_BYTES), ISO_8859_1);
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            if (entry.getName().equals("[Content_Types].xml") || entry.getName().startsWith("xl/")) {
                throw new FailedException(
                        "It is an Excel workbook in an unusual layout. Name the file .xlsx, or save it again.");
            }
            if (!entry.isDirectory() && !entry.getName().matches("__MACOSX/.*|(.*/)?\\.[^/]*")) {
                unpack(zip, entry.getName().toLowerCase(Locale.ROOT), layers + 1);
            }
        }
        // The JDK takes an end between two files for the end of the archive.
        tail.transferTo(OutputStream.nullOutputStream());
        if (!new String(tail.last(), ISO_8859_1).contains("PK\005\006")) {
            throw new ZipException("the zip stops before its directory");
        }
    }

    private void parse(InputStream in, byte[] head, String name, boolean unpacked) throws IOException {
        String magic = new String(head, ISO_8859_1);
        if (magic.startsWith("Obj\001") || decoding.format() == Format.AVRO) {
            AvroRecords.read(in, this::addRow);
        } else if (magic.startsWith("PAR1\025") || decoding.format() == Format.PARQUET) {
            ParquetRecords.read(in, this::addRow, limiter);
        } else if (magic.startsWith("\320\317\021\340")) {
            throw new FailedException(
                    "It is an Excel workbook in the old .xls format, or one with a password. Save it as .xlsx without a password.");
        } else if (decoding.format() == Format.EXCEL) {
            throw new MalformedBodyException("it is not an Excel workbook");
        } else {
            parseText(in, head, name, unpacked);
        }
    }

    /** For a format whose rows are whole values, each of which may hold records. */
    private void addRow(@Nullable Object row) {
        FieldPath dataField = recordsPath();
        if (dataField != null && !dataField.isIn(row)) {
            throw new FailedException(Setting.RECORDS + ": the file's rows have no \"" + dataField
                    + "\". Name one of their fields, or leave it out.");
        }
        Object data = dataField == null ? row : dataField.in(row);
        (data instanceof List<?> items ? items : data == null ? List.of() : List.of(data)).forEach(records::add);
        limiter.recordEnded();
    }

    /** For the formats in which a path passes through lists by itself, or not at all. */
    private @Nullable FieldPath recordsPath() {
        String path = decoding.recordsPath().replace(".*", "");
        return path.isEmpty() || path.equals("*") ? null : new FieldPath(path);
    }

    private void readCsv(Reader text, Decoding.Csv dialect, boolean declared) throws IOException {
        readsCsv = true;
        Body.Csv read = CsvRecords.read(text, dialect, expected, declared, records, limiter, warnings);
        csv = csv != null && csv.spaced() ? csv : read;
    }

    private void parseText(InputStream in, byte[] head, String name, boolean unpacked) throws IOException {
        Charset declared = charset(head);
        Charset charset = declared == null ? UTF_8 : declared;
        String start = new String(head, charset).replace("\uFEFF", "").stripLeading();
        boolean declaredCsv = decoding.format() == Format.CSV
                || (decoding.format() == Format.DETECTED
                        && (CSV_TYPE.matcher(contentType).matches()
                                || CSV_NAME.matcher(name).matches()));
        if (HTML.matcher(start).matches()) {
            throw new MalformedBodyException("it is HTML");
        }
        if (decoding.format() == Format.XML || start.startsWith("<?xml") || (start.startsWith("<") && !declaredCsv)) {
            readXml(in, head, name, declared);
            return;
        }
        PushbackReader text = new PushbackReader(new InputStreamReader(in, charset.newDecoder()));
        try {
            int first = text.read();
            if (first >= 0 && first != '\uFEFF') {
                text.unread(first);
            }
            boolean declaredJsonLines = JSON_LINES_TYPE.matcher(contentType).matches()
                    || JSON_LINES_NAME.matcher(name).matches();
            if (start.isEmpty() && head.length < HEAD_BYTES && (declaredCsv || declaredJsonLines)) {
                return;
            }
            if ((declaredCsv || !declaredJsonLines) && isCsv(start, declaredCsv, unpacked)) {
                readCsv(text, decoding.csv(), declaredCsv);
            } else {
                JsonRecords json = new JsonRecords(text, decoding.recordsPath(), records, limiter);
                envelope = json.read();
                hasData &= json.hasData();
                json.warning().ifPresent(warnings::add);
            }
        } catch (CharacterCodingException e) {
            throw new MalformedBodyException("it is not valid " + charset + " (name its character set in "
                    + Setting.CHARSET + ", such as windows-1252)");
        }
    }

    private void readXml(InputStream in, byte[] head, String name, @Nullable Charset charset) throws IOException {
        if (decoding.format() != Format.XML && decoding.format() != Format.DETECTED) {
            throw new MalformedBodyException("it is XML where " + decoding.format() + " was expected");
        }
        boolean hasByteOrderMark = head.length > 0 && head[0] < 0;
        XmlRecords.Result read = XmlRecords.read(
                in,
                hasByteOrderMark ? null : charset,
                recordsPath(),
                decoding.format() == Format.XML || name.endsWith(".xml"),
                records,
                limiter);
        envelope = read.envelope();
        hasData &= read.hasData();
    }

    private boolean isCsv(String start, boolean declaredCsv, boolean unpacked) throws MalformedBodyException {
        if (declaredCsv && start.matches("(?s)\\[?\\s*\\{\\s*\".*")) {
            throw new MalformedBodyException("it is JSON where CSV was expected");
        }
        boolean declaredJson = decoding.format() == Format.JSON
                || !decoding.recordsPath().isEmpty()
                || (contentType.contains("json") && !unpacked);
        return declaredCsv || !(declaredJson || start.isEmpty() || start.startsWith("{") || start.startsWith("["));
    }

    /** A byte order mark wins, then the job's setting, then what the sender said. Null if none names one. */
    private @Nullable Charset charset(byte[] head) {
        String magic = new String(head, ISO_8859_1);
        if (magic.startsWith("\377\376\0\0") || magic.startsWith("\0\0\376\377")) {
            return Charset.forName("UTF-32");
        }
        if (magic.startsWith("\377\376") || magic.startsWith("\376\377")) {
            return StandardCharsets.UTF_16;
        }
        if (magic.startsWith("\357\273\277")) {
            return UTF_8;
        }
        Matcher declared = CHARSET.matcher(contentType);
        String name = !decoding.charset().isEmpty() ? decoding.charset() : declared.find() ? declared.group(1) : "";
        try {
            return name.isEmpty() ? null : Charset.forName(name);
        } catch (IllegalCharsetNameException | UnsupportedCharsetException e) {
            return null; // Text is read strictly, so a wrong guess fails rather than garbles.
        }
    }
}
