package dev.saltworks.schema;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives a struct's new fields names that Delta accepts and that differ in more than case. */
public final class ColumnNames {
    // Scratch columns. No source field gets these names, so any step of a write may use them.
    public static final String SCRATCH_1 = "_saltworks_order";
    public static final String SCRATCH_2 = "_saltworks_rank";
    public static final String SCRATCH_3 = "_saltworks_other";
    public static final String SCRATCH_4 = "_saltworks_remove";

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
            SCRATCH_1,
            SCRATCH_2,
            SCRATCH_3,
            SCRATCH_4);

    private ColumnNames() {}

    /** The name itself, or else with the lowest number that makes it new. */
    public static String free(String name, Set<String> taken) {
        String free = name;
        for (int number = 2; taken.contains(free); number++) {
            free = name + "_" + number;
        }
        return free;
    }

    /** A record from a row of values. A repeated name gets a number, an empty one its position, and a missing value is null. */
    public static Map<String, Object> zip(List<String> names, List<?> values) {
        Map<String, Object> record = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i).isEmpty() ? "col" + i : names.get(i);
            record.put(free(name, record.keySet()), i < values.size() ? values.get(i) : null);
        }
        return record;
    }

    /** Where names collide, keys have priority, then names that need no change, then the first seen. */
    static Map<String, String> assign(
            List<String> sources, Type.Struct existing, boolean top, DeclaredSchema declared) {
        Set<String> taken = new HashSet<>();
        existing.fields().forEach(field -> taken.add(foldCase(field.name())));
        if (top) {
            MetadataColumns.ALL.forEach(name -> taken.add(foldCase(name)));
            taken.addAll(RESERVED);
        }
        List<String> byPriority = new ArrayList<>(sources);
        byPriority.sort(Comparator.<String, Boolean>comparing(
                        source -> !(top && declared.keys().contains(source)))
                .thenComparing(source -> !clean(source, declared).equals(source)));
        Map<String, String> names = new HashMap<>();
        for (String source : byPriority) {
            if (taken.add(foldCase(clean(source, declared)))) {
                names.put(source, clean(source, declared));
            }
        }
        for (String source : byPriority) {
            for (int number = 2; !names.containsKey(source); number++) {
                String name = clean(source, declared) + "_" + number;
                if (taken.add(foldCase(name))) {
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
    public static String foldCase(String name) {
        return name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }
}
