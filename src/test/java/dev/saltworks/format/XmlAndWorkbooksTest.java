package dev.saltworks.format;

import static dev.saltworks.testing.Workspace.assertExplains;
import static dev.saltworks.testing.Workspace.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Workbooks and Parquet files from other writers are in the end-to-end tests. */
class XmlAndWorkbooksTest {
    private static Json xml(String text, String path) throws IOException {
        return Bodies.records(text, "application/xml", "{'ms.data.field': '" + path + "'}");
    }

    @Test
    void elementsBecomeObjectsAndRepeatedOnesLists() throws IOException {
        assertEquals(
                json(
                        "[{'@id': '007', 'a:tag': ['x', 'y'], 'price': {'@cur': 'EUR', '#text': '1.50'}, 'note': '<b> & c', 'none': null}, {'@id': '2'}]"),
                xml("""
                <?xml version="1.0"?><!-- export -->
                <r xmlns="urn:r" xmlns:a="urn:a" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
                  <g><i id="007"><a:tag>x</a:tag><a:tag> y </a:tag><price cur="EUR">1.50</price><note><![CDATA[<b>]]> &amp; c</note><none xsi:nil="true"/></i></g>
                  <g><i id="2"/></g>
                </r>""", "r.g.i"));
    }

    @Test
    void anEmptyParentIsAnEmptyListAndAMisspeltNameIsNot() throws IOException {
        for (String text : List.of("<r/>", "<r><total>0</total></r>", "<r><item><id>1</id></item></r>")) {
            try (Body body = Bodies.read(text.getBytes(UTF_8), "", "{'ms.data.field': 'r.itme'}")) {
                assertEquals(!text.contains("item"), body.hasData(), text);
            }
        }
    }

    @Test
    void theDocumentNamesItsOwnCharacterSet() throws IOException {
        for (String charset : List.of("ISO-8859-1", "UTF-16", "UTF-8")) {
            byte[] bytes = ("<?xml version='1.0' encoding='" + charset + "'?><r><i><c>Zürich</c></i></r>")
                    .getBytes(Charset.forName(charset));
            assertEquals(json("[{'c': 'Zürich'}]"), Bodies.records(bytes, "", "{'sw.format': 'xml'}"));
        }
    }

    @Test
    void noEntityAndNoDtdIsFetched(@TempDir Path folder) throws IOException {
        Path secret = Files.writeString(folder.resolve("secret"), "hidden");
        try (Server server = new Server()) {
            assertEquals(
                    json("[{'a': '1'}]"),
                    xml("<!DOCTYPE r SYSTEM '" + server.base() + "/r.dtd'><r><i><a>1</a></i></r>", "r.i"));
            for (String entity :
                    List.of("SYSTEM '" + secret.toUri() + "'", "SYSTEM '" + server.base() + "'", "'inner'")) {
                assertThrows(
                        MalformedBodyException.class,
                        () -> xml("<!DOCTYPE r [<!ENTITY e " + entity + ">]><r><i><a>&e;</a></i></r>", "r.i"));
            }
            assertEquals(List.of(), server.asked);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            <r><i><a>1</a></i> @ {'ms.data.field': 'r.i'} @ not whole, valid XML
            <Error><Code>Slow</Code></Error> @ {'ms.data.field': 'r.i'} @ starting with Error
            <r><i><a>1</a></i></r> @ {} @ name the element of its records
            <r><total>1</total><i><a>1</a></i></r> @ {'sw.format': 'xml'} @ more than a list of records
            <html><body>Back soon</body></html> @ {'sw.format': 'xml'} @ HTML
            id,city @ {'sw.format': 'excel'} @ not an Excel workbook
            id,city @ {'sw.format': 'parquet'} @ not whole, valid Parquet
            """)
    void aBodyThatWouldBeMisreadIsRejected(String text, String properties, String expected) {
        assertExplains(
                expected,
                assertThrows(Exception.class, () -> Bodies.records(text, "", properties))
                        .getMessage());
    }

    private static byte[] workbook(String... sheets) throws IOException {
        Map<String, String> parts = new LinkedHashMap<>();
        parts.put(
                "[Content_Types].xml",
                "<Types><Override PartName='/xl/workbook.xml' ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml'/>"
                        + "<Override PartName='/xl/styles.xml' ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml'/></Types>");
        parts.put(
                "xl/styles.xml",
                "<styleSheet><cellXfs count='2'><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>");
        String names = "";
        String links = "";
        for (int i = 0; i < sheets.length; i++) {
            names += "<sheet name='Sheet " + i + "' sheetId='" + i + "' r:id='r" + i + "'/>";
            links += "<Relationship Id='r" + i + "' Target='worksheets/s" + i + ".xml'/>";
            parts.put(
                    "xl/worksheets/s" + i + ".xml",
                    "<worksheet><sheetData>"
                            + sheets[i].replaceAll(
                                    "\\[(\\w+) ([^]]*)]", "<c r='$1' t='inlineStr'><is><t>$2</t></is></c>")
                            + "</sheetData></worksheet>");
        }
        parts.put(
                "xl/workbook.xml",
                "<workbook xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/relationships'><sheets>"
                        + names + "</sheets></workbook>");
        parts.put("xl/_rels/workbook.xml.rels", "<Relationships>" + links + "</Relationships>");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> part : parts.entrySet()) {
                zip.putNextEntry(new ZipEntry(part.getKey()));
                zip.write(part.getValue().getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void aSheetIsReadBelowItsTitleAndOneOfSeveralMustBeNamed() throws IOException {
        String sheet = "<row r='1'>[A1 Sales]</row><row r='3'>[A3 zip][B3 sum][C3 day]</row>"
                + "<row r='4'>[A4 00501]<c r='B4'><v>1.1000000000000001</v></c><c r='C4' s='1'><v>45444</v></c></row><row r='5'>[A5 a,\"b\"]</row>";
        Json expected = json(
                "[{'zip': '00501', 'sum': 1.1, 'day': '2024-06-01'}, {'zip': 'a,\"b\"', 'sum': null, 'day': null}]");
        assertEquals(expected, Bodies.records(workbook("", sheet), "", "{}"));
        byte[] two = workbook("<row r='1'>[A1 Read me]</row>", sheet);
        assertEquals(expected, Bodies.records(two, "", "{'sw.sheet': 'sheet 1'}"));
        assertExplains(
                "Name one in sw.sheet",
                assertThrows(FailedException.class, () -> Bodies.records(two, "", "{}"))
                        .getMessage());
        assertThrows(MalformedBodyException.class, () -> Bodies.records(Arrays.copyOf(two, two.length - 30), "", "{}"));
    }
}
