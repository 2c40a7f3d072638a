package dev.saltworks.store;

import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The difference between two JSON values, about as large as what changed. A patch is one of:
 *
 * <ul>
 *   <li>{@code {"value": V}}: the new value itself.
 *   <li>{@code {"members": {NAME: PATCH}, "removed": [NAME]}}: the old object, with these members changed.
 *   <li>{@code {"items": [STEP]}}: an array. A step is {@code {"from": I, "count": N}} for N old items as they were, or a
 *       patch, which {@code "from": I} applies to an old item.
 * </ul>
 */
public final class JsonPatch {
    private JsonPatch() {}

    public static Json between(Json before, Json after) {
        if (before.isArray() && after.isArray()) {
            return Json.object().with("items", steps(before.items(), after.items()));
        }
        if (!before.isObject() || !after.isObject()) {
            return Json.object().with("value", after);
        }
        Map<String, Json> old = before.members();
        Map<String, Json> changed = new LinkedHashMap<>();
        after.members().forEach((name, member) -> {
            if (!member.equals(old.remove(name))) {
                changed.put(name, between(before.get(name), member));
            }
        });
        Json patch = Json.object().with("members", changed);
        return old.isEmpty() ? patch : patch.with("removed", old.keySet());
    }

    private static List<Json> steps(List<Json> before, List<Json> after) {
        Map<Json, Integer> firstIndexOf = new HashMap<>();
        IntStream.range(0, before.size()).forEach(index -> firstIndexOf.putIfAbsent(before.get(index), index));
        List<Json> steps = new ArrayList<>();
        // The old item that the next new one most likely comes from.
        int expected = 0;
        for (int next = 0; next < after.size(); ) {
            Json item = after.get(next);
            int from = expected < before.size() && before.get(expected).equals(item)
                    ? expected
                    : firstIndexOf.getOrDefault(item, -1);
            int count = 0;
            while (from >= 0
                    && from + count < before.size()
                    && next + count < after.size()
                    && before.get(from + count).equals(after.get(next + count))) {
                count++;
            }
            if (count > 0) {
                steps.add(Json.object().with("from", from).with("count", count));
                expected = from + count;
            } else if (expected < before.size()) {
                steps.add(between(before.get(expected), item).with("from", expected++));
            } else {
                steps.add(between(Json.NULL, item));
            }
            next += Math.max(1, count);
        }
        return steps;
    }

    public static Json apply(Json before, Json patch) {
        if (patch.has("items")) {
            List<Json> old = before.items();
            List<Json> items = new ArrayList<>();
            for (Json step : patch.get("items").items()) {
                int from = (int) step.get("from").number(-1);
                if (step.has("count")) {
                    items.addAll(
                            old.subList(from, from + (int) step.get("count").number(0)));
                } else {
                    items.add(apply(from < 0 ? Json.NULL : old.get(from), step));
                }
            }
            return Json.of(items);
        }
        if (!patch.has("members")) {
            return patch.get("value");
        }
        Map<String, Json> members = before.members();
        patch.get("removed").items().forEach(name -> members.remove(name.text()));
        patch.get("members").members().forEach((name, change) -> members.put(name, apply(before.get(name), change)));
        return Json.of(members);
    }
}
