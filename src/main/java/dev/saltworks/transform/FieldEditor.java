package dev.saltworks.transform;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Changes the fields at a path in a copy of a record, since the record itself may be part of the response. */
final class FieldEditor {
    private FieldEditor() {}

    /** What is done to one member, in a copy of its object. */
    @FunctionalInterface
    interface Edit {
        void apply(Map<String, Object> object, String name);
    }

    /**
     * Applies the edit to each field at the path. A path passes through a list with {@code *}, with an index, or by itself.
     *
     * @param creates whether a field that is not there is edited too, and the objects on its way are made
     */
    static Map<String, Object> edit(Map<?, ?> object, String path, boolean creates, Edit edit) {
        Map<String, Object> copy = new LinkedHashMap<>();
        object.forEach((name, value) -> copy.put((String) name, value));
        boolean found = false;
        for (Object key : object.keySet()) {
            String name = (String) key;
            String rest = below(path, name);
            found |= rest != null;
            if (rest != null && rest.isEmpty()) {
                edit.apply(copy, name);
            } else if (rest != null) {
                copy.put(name, within(object.get(name), rest, creates, edit));
            }
        }
        if (creates && !found && !path.contains("*")) {
            String[] steps = path.split("\\.", 2);
            if (steps.length == 1) {
                edit.apply(copy, path);
            } else {
                copy.put(steps[0], edit(Map.of(), steps[1], true, edit));
            }
        }
        return copy;
    }

    /** What is left of a path below a member, whose own name may have dots; null if the path does not lead there. */
    private static @Nullable String below(String path, String name) {
        int length = path.startsWith("*") ? 1 : path.startsWith(name) ? name.length() : -1;
        if (length < 0 || length == path.length()) {
            return length < 0 ? null : "";
        }
        return path.charAt(length) == '.' ? path.substring(length + 1) : null;
    }

    private static @Nullable Object within(@Nullable Object value, String path, boolean creates, Edit edit) {
        if (value instanceof List<?> items) {
            return new ArrayList<>(
                    edit(byIndex(items), throughList(path), creates, edit).values());
        }
        if (value == null && creates && !path.contains("*")) {
            return edit(Map.of(), path, true, edit);
        }
        return value instanceof Map<?, ?> members ? edit(members, path, creates, edit) : value;
    }

    private static Map<String, Object> byIndex(List<?> items) {
        Map<String, Object> members = new LinkedHashMap<>();
        items.forEach(item -> members.put(String.valueOf(members.size()), item));
        return members;
    }

    private static String throughList(String path) {
        String first = StringUtils.substringBefore(path, ".");
        return first.equals("*") || StringUtils.isNumeric(first) ? path : "*." + path;
    }

    /** Only the fields at these paths, and what leads to them. */
    static Map<String, Object> keep(Map<?, ?> object, List<String> paths) {
        Map<String, Object> kept = new LinkedHashMap<>();
        object.forEach((key, value) -> {
            List<String> rests = paths.stream()
                    .map(path -> below(path, (String) key))
                    .filter(Objects::nonNull)
                    .toList();
            if (rests.contains("")) {
                kept.put((String) key, value);
            } else if (!rests.isEmpty() && value instanceof Map<?, ?> members) {
                kept.put((String) key, keep(members, rests));
            } else if (!rests.isEmpty() && value instanceof List<?> items) {
                List<String> inItems =
                        rests.stream().map(FieldEditor::throughList).toList();
                kept.put(
                        (String) key,
                        new ArrayList<>(keep(byIndex(items), inItems).values()));
            }
        });
        return kept;
    }
}
