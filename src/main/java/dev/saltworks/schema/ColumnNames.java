package dev.saltworks.schema;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the new members of one struct names that Delta takes and that differ in more than case. */
public final class ColumnNames {
    private static final Pattern REFUSED = Pattern.compile("[ ,;{}()=`\\p{Cntrl}]");

    /** Top-level names that Spark and Delta use while they read and merge, and that the commit uses itself. */
    private static final List<String> RESERVED = List.of(
            "_metadata",
            "_change_type",
            "_commit_version",
            "_commit_timestamp",
            "_row_id_",
            "_file_name_",
            "_row_dropped_",
            "_source_row_present_",
            "_target_row_present_",
            "_saltworks_order",
            "_saltworks_rank",
            "_saltworks_other",
            "_saltworks_remove");

    private ColumnNames() {}

    /** The name itself, or else with the lowest number that makes it new. */
    public static String free(String name, Set<String> taken) {
        String free = name;
        for (int number = 2; taken.contains(free); number++) {
            free = name + "_" + number;
        }
        return free;
    }

    /** Keys choose first, then names that need no change, then the rest; among equals, the first seen. */
    static Map<String, String> give(List<String> sources, Type.Struct existing, boolean top, DeclaredSchema declared) {
        Set<String> taken = new HashSet<>();
        existing.fields().forEach(field -> taken.add(fold(field.name())));
        if (top) {
            MetadataColumns.ALL.forEach(name -> taken.add(fold(name)));
            taken.addAll(RESERVED);
        }
        List<String> byRight = new ArrayList<>(sources);
        byRight.sort(Comparator.<String, Boolean>comparing(
                        source -> !(top && declared.keys().contains(source)))
                .thenComparing(source -> !clean(source, declared).equals(source)));
        Map<String, String> names = new HashMap<>();
        for (String source : byRight) {
            if (taken.add(fold(clean(source, declared)))) {
                names.put(source, clean(source, declared));
            }
        }
        for (String source : byRight) {
            for (int number = 2; !names.containsKey(source); number++) {
                String name = clean(source, declared) + "_" + number;
                if (taken.add(fold(name))) {
                    names.put(source, name);
                }
            }
        }
        return names;
    }

    private static String clean(String source, DeclaredSchema declared) {
        Pattern cleansing = declared.cleansing();
        String name = cleansing == null
                ? source
                : cleansing.matcher(source).replaceAll(Matcher.quoteReplacement(declared.replacement()));
        return name.isEmpty() ? "_" : REFUSED.matcher(name).replaceAll("_");
    }

    /** Spark compares names with both equalsIgnoreCase and toLowerCase. */
    private static String fold(String name) {
        return name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }
}
