package dev.saltworks.template;

import static dev.saltworks.testing.Workspace.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {
    private static Template parse(String text) {
        return Template.parse(text, literal -> literal);
    }

    /** The end-to-end tests hold the same file against Jinja2. */
    @Test
    void eachTemplateOfTheCorpusHasItsValue() throws IOException {
        Json corpus = Json.parse(Files.readString(Path.of("src/test/resources/templates.json")));
        for (Json pair :
                ListUtils.union(corpus.get("asJinja").items(), corpus.get("own").items())) {
            Object value = parse(pair.items().get(0).text())
                    .value(name -> corpus.get("variables").get(name).value());
            assertEquals(pair.items().get(1), Json.of(value), pair::toString);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', quoteCharacter = '`', textBlock = """
            {{ a @ }} is expected
            {{ a b }} @ }} is expected
            {{ }} @ a value is expected
            {{ a | uper }} @ Did you mean "upper"?
            {{ a.getClass() }} @ not a known filter or method
            {{ a | replace('x') }} @ takes 2 arguments
            {{ range(9) }} @ no functions
            {% if a %}x @ endif
            {% include 'x' %} @ cannot stand here
            """)
    void aFaultInTheSyntaxIsNamed(String text, String expected) {
        assertHolds(
                expected,
                assertThrows(RefusedException.class, () -> parse(text)).getMessage());
    }

    @Test
    void aTemplateThatIsTooDeepOrTooLongIsRefused() {
        for (String part : List.of("(", "not ", "[", "a + ", "a if a else ")) {
            assertThrows(RefusedException.class, () -> parse("{{ " + part.repeat(100_000) + "1 }}"));
        }
    }

    @Test
    void aFailureNamesTheTemplateAndNoValue() {
        String message = assertThrows(
                        FailedException.class, () -> parse("{{ a > 1 }}").value(name -> "private"))
                .getMessage();
        assertHolds("{{ a > 1 }} fails, as text and a number cannot be compared", message);
        assertFalse(message.contains("private"));
    }

    @Test
    void aReferenceIsNeededUnlessTheTemplateProvidesForItsAbsence() {
        Template template = parse(
                "{{ a.x.y | lower }}{{ b['x'] | default(c) }}{% if d %}{{ e }}{% endif %}{% for i in f %}{{ i }}{% endfor %}");
        assertEquals(
                "[[a, x, y]:true, [b, x]:false, [c]:true, [d]:false, [e]:false, [f]:true]",
                template.references().stream()
                        .map(each -> each.path() + ":" + each.needed())
                        .toList()
                        .toString());
    }

    @Test
    void whatALiteralBecomesIsNotParsed() {
        assertEquals(
                "{{ a }}1{{ a }}",
                Template.parse("X{{ a }}{{ 'X' }}", literal -> literal.replace("X", "{{ a }}"))
                        .render(name -> 1L));
    }
}
