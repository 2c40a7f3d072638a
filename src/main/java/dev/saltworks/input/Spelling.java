package dev.saltworks.input;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a misspelt name meant. */
public final class Spelling {
    private static final int MAX_EDITS = 3;
    private static final int MAX_LISTED = 20;

    private Spelling() {}

    /** The candidate that the word is most likely a typo of; empty if none is close. */
    public static Optional<String> nearest(String word, Collection<String> candidates) {
        return candidates.stream()
                .filter(candidate -> isNear(word.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT)))
                .min(Comparator.comparingInt(candidate -> distance(word, candidate)));
    }

    /** The remedy for an unknown word: the near candidate, or else all of them. */
    public static String suggest(String word, Collection<String> candidates) {
        return nearest(word, candidates)
                .map(near -> "Did you mean \"" + near + "\"?")
                .orElseGet(() ->
                        "Use one of: " + candidates.stream().limit(MAX_LISTED).collect(Collectors.joining(", "))
                                + (candidates.size() > MAX_LISTED ? ", ..." : "."));
    }

    /** A few edits apart, two letters swapped, or one is a substring that makes up at least half of the other. */
    private static boolean isNear(String word, String candidate) {
        int shorter = Math.min(word.length(), candidate.length());
        int edits = distance(word, candidate);
        return (edits <= Math.min(MAX_EDITS, Math.max(1, shorter / 3)) && edits < shorter)
                || (edits == 2
                        && Arrays.equals(
                                word.chars().sorted().toArray(),
                                candidate.chars().sorted().toArray()))
                || (edits <= shorter && shorter > MAX_EDITS && (word.contains(candidate) || candidate.contains(word)));
    }

    public static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    }
}
