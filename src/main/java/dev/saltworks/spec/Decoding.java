package dev.saltworks.spec;

import dev.saltworks.schema.CsvCellParser;
import dev.saltworks.schema.FieldPath;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How bytes become records.
 *
 * @param within the rest of the records' path from its first {@code *} on; empty if it has none
 * @param contentType the only content type that is accepted besides JSON's and CSV's; empty for any
 * @param charset empty to follow the response
 * @param sheet a workbook's sheet; empty for its only one
 * @param dump set if the bytes are saved as a file instead of being parsed
 */
public record Decoding(
        Format format,
        @Nullable FieldPath dataField,
        String within,
        String contentType,
        String charset,
        Csv csv,
        String sheet,
        @Nullable PgpSpec pgp,
        @Nullable DumpSpec dump)
        implements Serializable {
    /** For files that come with no settings. */
    public static final Decoding DETECTED =
            new Decoding(Format.DETECTED, null, "", "", "", Csv.of(null, CsvCellParser.USUAL), "", null, null);

    public enum Format {
        DETECTED,
        JSON,
        CSV,
        XML,
        AVRO,
        PARQUET,
        EXCEL
    }

    /**
     * The dialect of CSV.
     *
     * @param separator null to detect it
     * @param header the header's line from 0, -1 for none, or null to find it
     * @param skip the lines before the first record
     * @param projection the indexes of the columns to keep; empty for all
     * @param names the columns' names where there is no header
     * @param keys the columns in which 1.1 and 1.10 are different values
     * @param footer the lines after the last record, not counting empty ones
     * @param nulls the cells that stand for no value, beside the empty one
     */
    public record Csv(
            @Nullable Character separator,
            char quote,
            @Nullable Character escape,
            @Nullable Integer header,
            int skip,
            List<Integer> projection,
            List<String> names,
            List<String> keys,
            int footer,
            List<String> nulls,
            CsvCellParser cells)
            implements Serializable {
        /** The quote character for a file without quoting. U+FFFF never occurs in valid text. */
        public static final char NO_QUOTE = '\uFFFF';

        public static Csv of(@Nullable Character separator, CsvCellParser cells) {
            return new Csv(separator, '"', null, null, 0, List.of(), List.of(), List.of(), 0, List.of(), cells);
        }

        /** The same layout, in RFC 4180's characters. */
        public Csv plain() {
            return new Csv(',', '"', null, header, skip, projection, names, keys, footer, nulls, cells);
        }
    }

    /** The whole path of the records; empty if they are the whole body. */
    public String recordsPath() {
        return dataField == null ? within : within.isEmpty() ? dataField.text() : dataField + "." + within;
    }

    /** For error responses, which are JSON if they are anything, or XML where the data is. */
    public Decoding forErrors() {
        return new Decoding(
                format == Format.XML ? format : Format.JSON, dataField, within, "", "", csv, "", null, null);
    }
}
