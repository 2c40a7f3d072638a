package dev.saltworks.connector.file;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.schema.Values;
import dev.saltworks.settings.Setting;
import dev.saltworks.template.Template;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the files that a path with variables and wildcards names. */
record FileFinder(FileTree tree, String root) {
    /** Deeper than this, symbolic links are taken to form a loop. */
    private static final int MAX_DEPTH = 32;

    // Placeholders for the job's own wildcards, so that a * or ? in a variable's value stays literal.
    private static final char ANY = '\1';
    private static final char ONE = '\2';

    /** A file, with its full path and its path relative to the root. */
    record Found(String path, String relativePath, FileTree.Entry entry) {}

    /** The folders and the name below the root; nothing if a value would lead elsewhere or is missing. */
    static Optional<List<String>> steps(Template rest, RequestVariables variables) {
        StringBuilder path = new StringBuilder();
        List<String> values = new ArrayList<>();
        rest.write(variables, new Template.Output() {
            @Override
            public void literal(String text) {
                path.append(text.replace('*', ANY).replace('?', ONE));
            }

            @Override
            public void value(String expression, @Nullable Object value, boolean keepsSlashes) {
                values.add(value == null ? "" : Values.text(value));
                path.append(values.get(values.size() - 1));
            }
        });
        if (values.stream().anyMatch(value -> value.isEmpty() || value.chars().anyMatch(Character::isISOControl))) {
            return Optional.empty();
        }
        return Optional.of(
                        path.isEmpty()
                                ? List.<String>of()
                                : List.of(path.toString().split("/", -1)))
                .filter(steps -> steps.stream().noneMatch(step -> step.matches("\\.{0,2}")));
    }

    /** In the order of their names. */
    List<Found> files(List<String> steps) throws IOException {
        List<Found> found = new ArrayList<>();
        follow("", steps, found);
        return found;
    }

    private String path(String relativePath) {
        return relativePath.isEmpty() ? root : (root.endsWith("/") ? root : root + "/") + relativePath;
    }

    private static String join(String relativePath, String name) {
        return relativePath.isEmpty() ? name : relativePath + "/" + name;
    }

    /** Steps without wildcards are joined, without listing the folders on the way. */
    private void follow(String from, List<String> steps, List<Found> found) throws IOException {
        List<String> plain = steps.stream()
                .takeWhile(step -> step.indexOf(ANY) < 0 && step.indexOf(ONE) < 0)
                .toList();
        String relativePath = plain.stream().reduce(from, FileFinder::join);
        Optional<FileTree.Entry> entry = tree.stat(path(relativePath));
        if (entry.isPresent()) {
            visit(relativePath, entry.get(), steps.subList(plain.size(), steps.size()), found);
        }
    }

    private void visit(String relativePath, FileTree.Entry entry, List<String> steps, List<Found> found)
            throws IOException {
        if (!entry.isFolder()) {
            if (steps.isEmpty()) {
                found.add(new Found(path(relativePath), relativePath.isEmpty() ? entry.name() : relativePath, entry));
            }
            return;
        }
        if (relativePath.split("/", -1).length > MAX_DEPTH) {
            throw new FailedException(Setting.URL + ": " + path(relativePath) + " is over " + MAX_DEPTH
                    + " folders deep. Remove the link that leads in a circle.");
        }
        String step = steps.isEmpty() ? String.valueOf(ANY) : steps.get(0);
        Pattern names = Pattern.compile(
                Pattern.quote(step).replace(String.valueOf(ANY), "\\E.*\\Q").replace(String.valueOf(ONE), "\\E.\\Q"),
                Pattern.DOTALL);
        List<String> rest = steps.isEmpty() ? steps : steps.subList(1, steps.size());
        for (FileTree.Entry child : tree.list(path(relativePath)).stream()
                .sorted(Comparator.comparing(FileTree.Entry::name))
                .toList()) {
            if (names.matcher(child.name()).matches()
                    && !child.name().matches("\\.\\.?")
                    && (!isHidden(child.name()) || isHidden(step))) {
                if (rest.isEmpty()) {
                    visit(join(relativePath, child.name()), child, rest, found);
                } else if (child.isFolder()) {
                    follow(join(relativePath, child.name()), rest, found);
                }
            }
        }
    }

    /** Hadoop's convention: markers such as _SUCCESS, and what is still being written. */
    private static boolean isHidden(String name) {
        return name.startsWith(".") || name.startsWith("_") || name.matches("(?s).*\\.(_COPYING_|filepart)");
    }
}
