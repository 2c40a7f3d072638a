package dev.saltworks.connector.file;

import dev.saltworks.api.FailedException;
import dev.saltworks.connector.RequestVariables;
import dev.saltworks.settings.Setting;
import dev.saltworks.spec.Template;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the files that a path with variables and wildcards names. */
record FileFinder(FileTree tree, String root) {
    /** Deeper than this, links lead in a circle. */
    private static final int MAX_DEPTH = 32;

    // They stand for the job's own wildcards, so that a value's * or ? stays what it is.
    private static final char ANY = '\1';
    private static final char ONE = '\2';

    /** A file, with its whole path and with the part of that below the root. */
    record Found(String path, String below, FileTree.Entry entry) {}

    /** The folders and the name below the root; nothing if a value would lead elsewhere or is missing. */
    static Optional<List<String>> steps(Template rest, RequestVariables bindings) {
        if (rest.variables().stream()
                .map(bindings::text)
                .anyMatch(value ->
                        value == null || value.isEmpty() || value.chars().anyMatch(Character::isISOControl))) {
            return Optional.empty();
        }
        String path = bindings.render(new Template(rest.text().replace('*', ANY).replace('?', ONE)));
        return Optional.of(path.isEmpty() ? List.<String>of() : List.of(path.split("/", -1)))
                .filter(steps -> steps.stream().noneMatch(step -> step.matches("\\.{0,2}")));
    }

    /** In the order of their names. */
    List<Found> files(List<String> steps) throws IOException {
        List<Found> found = new ArrayList<>();
        follow("", steps, found);
        return found;
    }

    private String path(String below) {
        return below.isEmpty() ? root : (root.endsWith("/") ? root : root + "/") + below;
    }

    private static String join(String below, String name) {
        return below.isEmpty() ? name : below + "/" + name;
    }

    /** Plain steps are taken together, without listing the folders on the way. */
    private void follow(String from, List<String> steps, List<Found> found) throws IOException {
        List<String> plain = steps.stream()
                .takeWhile(step -> step.indexOf(ANY) < 0 && step.indexOf(ONE) < 0)
                .toList();
        String below = plain.stream().reduce(from, FileFinder::join);
        Optional<FileTree.Entry> entry = tree.stat(path(below));
        if (entry.isPresent()) {
            visit(below, entry.get(), steps.subList(plain.size(), steps.size()), found);
        }
    }

    private void visit(String below, FileTree.Entry entry, List<String> steps, List<Found> found) throws IOException {
        if (!entry.isFolder()) {
            if (steps.isEmpty()) {
                found.add(new Found(path(below), below.isEmpty() ? entry.name() : below, entry));
            }
            return;
        }
        if (below.split("/", -1).length > MAX_DEPTH) {
            throw new FailedException(Setting.URL + ": " + path(below) + " is over " + MAX_DEPTH
                    + " folders deep. Remove the link that leads in a circle.");
        }
        String step = steps.isEmpty() ? String.valueOf(ANY) : steps.get(0);
        Pattern names = Pattern.compile(
                Pattern.quote(step).replace(String.valueOf(ANY), "\\E.*\\Q").replace(String.valueOf(ONE), "\\E.\\Q"),
                Pattern.DOTALL);
        List<String> rest = steps.isEmpty() ? steps : steps.subList(1, steps.size());
        for (FileTree.Entry child : tree.list(path(below)).stream()
                .sorted(Comparator.comparing(FileTree.Entry::name))
                .toList()) {
            if (names.matcher(child.name()).matches()
                    && !child.name().matches("\\.\\.?")
                    && (!isHidden(child.name()) || isHidden(step))) {
                if (rest.isEmpty()) {
                    visit(join(below, child.name()), child, rest, found);
                } else if (child.isFolder()) {
                    follow(join(below, child.name()), rest, found);
                }
            }
        }
    }

    /** As Hadoop has it: markers such as _SUCCESS, and what is still being written. */
    private static boolean isHidden(String name) {
        return name.startsWith(".") || name.startsWith("_") || name.matches("(?s).*\\.(_COPYING_|filepart)");
    }
}
