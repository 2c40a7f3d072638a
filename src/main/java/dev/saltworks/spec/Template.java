package dev.saltworks.spec;

import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Text with {@code {{variables}}}. A value is put in once, and is not searched for further variables. */
public record Template(String text) implements Serializable {
    public static final Pattern VARIABLE = Pattern.compile("\\{\\{\\s*([\\w$@.\\[\\]-]+)\\s*}}");

    public Set<String> variables() {
        return VARIABLE.matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The variable's name, if the text is one variable and nothing else. */
    public Optional<String> soleVariable() {
        Matcher whole = VARIABLE.matcher(text);
        return whole.matches() ? Optional.of(whole.group(1)) : Optional.empty();
    }

    public String render(UnaryOperator<String> valueOf) {
        return VARIABLE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(valueOf.apply(match.group(1))));
    }
}
