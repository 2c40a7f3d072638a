package dev.saltworks.config.dil;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.saltworks.api.Json;
import dev.saltworks.api.Secrets;
import dev.saltworks.connector.file.FileOptions;
import dev.saltworks.connector.http.HttpOptions;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.spec.StreamSpec;
import dev.saltworks.testing.Jobs;
import dev.saltworks.testing.Workspace;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobReaderTest {
    @Test
    void allFaultsAreReportedTogetherEachByItsProperty() {
        List<String> faults = Jobs.faults("""
                {'ms.source.uri': 'https://x.example/{{custmer}}', 'sw.connections': 'many', 'ms.work.unit.partiton': 'daily',
                 'ms.watermark': [{'name': 's', 'type': 'datetime', 'range': {'from': '2024-07-01', 'to': '2024-06-01'}},
                                  {'name': 'customer', 'type': 'unit', 'units': '1'}],
                 'ms.jdbc.statement': 'select 1', 'sw.timezone': 'Mars/Olympus'}""");
        assertEquals(
                Set.of(
                        "ms.work.unit.partiton: there is no such property. Did you mean ms.work.unit.partition?",
                        "ms.jdbc.statement: the source is no database. Start ms.source.uri with jdbc:, or remove this.",
                        "sw.timezone: \"Mars/Olympus\" is not a time zone. Use a name such as UTC or America/Los_Angeles.",
                        "ms.watermark: \"from\" (2024-07-01) is after \"to\" (2024-06-01). Swap them.",
                        "ms.source.uri: {{custmer}} is not defined. Did you mean {{customer}}? If not, define it in ms.parameters or as a unit.",
                        "sw.connections: \"many\" will not do. Give a whole number from 1 to 10000."),
                Set.copyOf(faults));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'ms.source.uri': ''} | ms.source.uri: is missing
            {'ms.source.uri': 'ftp://x'} | not an HTTP address
            {'ms.parameters': '[{'} | ms.parameters: is not valid JSON
            {'ms.parameters': {'name': 'a'}} | not a JSON array
            {'ms.parameters': [{'name': 'a', 'tpye': 'session'}]} | Did you mean "type"
            {'ms.parameters': [{'name': 'a', 'value': 'x{{a}}'}]} | Break the circle
            {'ms.parameters': [{'name': 'a', 'type': 'session'}]} | ms.session.key.field: is missing
            {'ms.parameters': [{'name': 'a', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyy-mm-dd'}]} | Use MM
            {'ms.parameters': [{'name': 'a', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyyMMdd hh'}]} | Use HH
            {'ms.parameters': [{'name': 'a', 'type': 'watermark', 'value': 'low', 'pattern': 'yyyyXXX'}]} | not a Joda time pattern
            {'ms.session.key.field': {'name': 'next'}} | only the first page would be read
            {'ms.watermark': [{'type': 'datetime', 'range': {'from': '01/06/2024'}}]} | "01/06/2024" is not a time
            {'ms.watermark': [{'type': 'datetime', 'range': {'from': 'P1M'}}]} | "P1M" is not a time
            {'ms.watermark': [{'type': 'datetime', 'range': {'from': '2024-02-30'}}]} | is not a time
            {'extract.primary.key.field': 'id'} | Did you mean extract.primary.key.fields
            {'sw.deletes': true} | needs sw.time.field
            {'sw.rate.limit': 'fast'} | Write it as 100/s
            {'sw.asset': '../up:1.0:1:/'} | cannot be a folder's name
            {'sw.asset': 'calls:1.0:1:/:3'} | names a revision
            {'sw.responses': [{'action': 'skip'}]} | has no condition
            {'ms.data.field': '${nowhere}'} | ${nowhere} names no property
            {'ms.data.field': '${env:NOWHERE}'} | NOWHERE is missing
            {'a': '${b}', 'b': '${a}', 'ms.data.field': '${a}'} | leads back to itself
            {'ms.data.default.type': {'a': 'varchar'}} | is not a type
            {'ms.authentication': {'method': 'bearer'}} | has no token
            {'ms.secondary.input': [{'path': 'p', 'format': 'binary', 'category': 'payload'}]} | is not built
            {'ms.secondary.input': [{'path': 'p', 'category': 'payload'}], 'ms.http.request.method': 'GET'} | has no body
            {'ms.secondary.input': [{'path': '{{p}}', 'category': 'payload'}]} | {{p}} is not defined
            {'ms.validation.attributes': {'threshold': 5}} | is for egress alone
            {'source.class': 'KafkaSource'} | is not built
            {'ms.source.uri': 'jdbc:postgresql://h/d'} | ms.jdbc.statement: is missing
            {'ms.source.uri': 'jdbc:postgresql://h/d', 'ms.jdbc.statement': 'select * from t_{{a}}'} | cannot be bound
            {'ms.source.uri': 'jdbc:postgresql://h/d', 'ms.jdbc.statement': 'select "{{a}}" from t'} | cannot be bound
            {'ms.source.uri': 'jdbc:postgresql://h/d', 'ms.jdbc.statement': 'select {{a}}'} | {{a}} is not defined
            {'ms.source.uri': 'sftp://u:pw@h/in'} | ssh-keyscan -p 22 h
            {'ms.source.uri': 's3a://{{a}}/in', 'ms.parameters': [{'name': 'a', 'value': 'b'}]} | may not choose the host
            {'ms.source.uri': '/in/${env:SECRET}'} | the path holds a secret
            {'ms.source.uri': '/in', 'ms.extractor.class': 'FileDumpExtractor'} | data.publisher.final.dir: is missing
            {'ms.extract.preprocessors': 'GpgDecryptProcessor'} | Give keystore_path
            """)
    void aFaultNamesItsCause(String properties, String expected) {
        List<String> faults = Jobs.faults(properties);
        assertEquals(1, faults.size(), faults::toString);
        assertHolds(expected, faults);
    }

    @Test
    void ignoredPropertiesAreListedOnceUnlessAnotherRefersToThem() {
        StreamSpec job =
                Jobs.of("{'writer.output.format': 'AVRO', 'fs.uri': 'file:///', 'f': 'data', 'ms.data.field': '${f}'}");
        assertEquals(
                List.of("Ignored, as this job has no use for them: writer.output.format, fs.uri."), job.warnings());
        assertEquals(new FieldPath("data"), job.decoding().dataField());
    }

    @Test
    void windowsWhoseBoundsAreNeverSentGetAWarning() {
        assertHolds(
                "never sends a window's bounds",
                Jobs.of("{'ms.work.unit.partition': 'daily'}").warnings());
    }

    @Test
    void theAssetIsNamedByTheTableThenTheJobThenTheFile() {
        assertEquals(
                "t:1.0:1:/",
                Jobs.of("{'extract.table.name': 't', 'job.name': 'j'}").asset().toString());
        assertEquals(
                "my_calls:1.0:1:/", Jobs.of("{'job.name': 'my calls'}").asset().toString());
        assertEquals("job:1.0:1:/", Jobs.of("{}").asset().toString());
    }

    @Test
    void aSecretWithQuotesStaysTextInsideJsonThatIsAString() {
        StreamSpec job = Jobs.of(Json.object()
                .with(
                        "ms.http.request.headers",
                        "{\"X-Key\": \"${env:SECRET}\", \"X-Other\": \"${conf:spark.token}\"}"));
        assertEquals(
                Jobs.SECRET,
                ((HttpOptions) job.connector()).request().headers().get("X-Key").text());
        assertEquals(
                "from-the-conf",
                ((HttpOptions) job.connector())
                        .request()
                        .headers()
                        .get("X-Other")
                        .text());
        assertEquals(
                "*** and ***", job.secrets().redact(Jobs.SECRET + " and " + URLEncoder.encode(Jobs.SECRET, UTF_8)));
    }

    @Test
    void literalSecretsAreRedactedFromTheArguments() {
        StreamSpec job = Jobs.of("""
                {'ms.source.uri': 'https://u:hidden-1@x.example/?api_key=hidden%2D2&q=shown',
                 'ms.http.request.headers': '{"Authorization": "Bearer hidden-3", "X-Api-Key": "hidden-4"}',
                 'ms.parameters': [{'name': 'access_token', 'value': 'hidden-5'}, {'name': 'pageToken', 'value': 'first'}],
                 'source.conn.username': 'me', 'source.conn.password': 'hidden-6', 'my.client.secret': 'hidden-7',
                 'ms.ssl': {'keyStorePassword': 'hidden-8'}, 'extract.primary.key.fields': 'identifier'}""");
        assertFalse(job.arguments().toString().contains("hidden"), job.arguments()::toString);
        Stream.of("q=shown", "first", "identifier").forEach(kept -> assertHolds(kept, job.arguments()));
    }

    @Test
    void aRateIsReadInAnyOfItsUnits() {
        assertEquals(
                100,
                Jobs.read(json("{'sw.rate.limit': '100/s'}"))
                        .source()
                        .rateLimit()
                        .perSecond());
        assertEquals(
                10,
                Jobs.read(json("{'sw.rate.limit': '600/min'}"))
                        .source()
                        .rateLimit()
                        .perSecond());
        assertEquals(
                0.5,
                Jobs.read(json("{'sw.rate.limit': '1800/h'}"))
                        .source()
                        .rateLimit()
                        .perSecond());
        assertEquals(
                19,
                Jobs.read(json("{'sw.rate.limit': '190/10s'}"))
                        .source()
                        .rateLimit()
                        .perSecond());
    }

    @Test
    void onlyANearNameIsSuggested() {
        assertEquals(
                List.of(
                        "sw.cron: there is no such property. Remove it, or look it up in docs/jobs.md and docs/dil.md."),
                Jobs.faults("{'sw.cron': '5 4 * * *'}"));
        assertHolds("Use one of: name, type, value", Jobs.faults("{'ms.parameters': [{'name': 'a', 'cron': 1}]}"));
        assertHolds("Did you mean \"fieldSeparator\"", Jobs.faults("{'ms.csv': {'separator': ';'}}"));
        assertHolds(
                "{{region}} is not defined. Define it",
                Jobs.faults(
                        "{'ms.source.uri': 'https://x.example/{{region}}', 'ms.parameters': [{'name': 'id', 'value': 1}]}"));
    }

    @Test
    void aMemberNamedKeyIsASecretOnlyInHeadersAndParameters() {
        StreamSpec job = Jobs.of("""
        {'key': 'orders', 'ms.source.uri': 'https://x.example/${key}?key=hidden-1', 'ms.http.request.headers': {'Key': 'hidden-2'},
         'ms.parameters': [{'name': 'key', 'value': 'hidden-3'}]}""");
        assertEquals("orders *** *** ***", job.secrets().redact("orders hidden-1 hidden-2 hidden-3"));
        Json execution =
                Workspace.json("{'context': {'key': 'orders'}, 'job': {'ms.http.request.headers': {'key': 'hidden'}}}");
        assertEquals("orders ***", Secrets.NONE.andWrittenIn("", execution).redact("orders hidden"));
    }

    @Test
    void aSecretsFileThatIsNotUtf8IsRefusedRatherThanGuessed(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("token"), "pässword".getBytes(ISO_8859_1));
        String job = "{'ms.authentication': {'token': '${file:" + file + "}'}}";
        assertEquals(
                List.of("ms.authentication: the file " + file + " is not UTF-8 text. Save it as UTF-8."),
                Jobs.faults(job));
        Files.writeString(file, "\uFEFFpässword\r\n");
        assertEquals("***", Jobs.of(job).secrets().redact("pässword"));
    }

    @Test
    void aRegularExpressionInJsonKeepsItsWordBoundaries() {
        StreamSpec job = Jobs.of("{'ms.source.uri': '/in', 'ms.source.files.pattern': '\\bday\\b.*'}");
        assertEquals("\\bday\\b.*", ((FileOptions) job.connector()).pattern().pattern());
    }
}
