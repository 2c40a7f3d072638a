package dev.saltworks.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JsonPatchTest {
    private static Json any(Random random, int depth) {
        int size = random.nextInt(5);
        return switch (random.nextInt(depth == 0 ? 2 : 5)) {
            case 0 -> Json.NULL;
            case 1 -> Json.of(size);
            case 2 ->
                Json.of(Stream.generate(() -> any(random, depth - 1))
                        .limit(size)
                        .toList());
            default ->
                Stream.generate(() -> Json.object()
                                .with(
                                        List.of("value", "items", "count", "from")
                                                .get(random.nextInt(4)),
                                        any(random, depth - 1)))
                        .limit(size)
                        .reduce(Json.object(), Json::withAll);
        };
    }

    @Test
    void aPatchTurnsAnyValueIntoAnyOther() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            Json before = any(random, 3);
            Json after = any(random, 3);
            assertEquals(
                    after,
                    JsonPatch.apply(
                            before, Json.parse(JsonPatch.between(before, after).toString())),
                    before::toString);
        }
    }

    @Test
    void aPatchIsAboutAsLargeAsTheChange() {
        List<Json> items = new ArrayList<>(IntStream.range(0, 5_000)
                .mapToObj(id -> Json.object().with("id", id).with("state", "read"))
                .toList());
        Json before = Json.object().with("units", items);
        items.add(100, Json.object().with("id", -1));
        items.remove(2_000);
        items.set(4_000, items.get(4_000).with("state", "failed"));
        String patch =
                JsonPatch.between(before, Json.object().with("units", items)).toString();
        assertTrue(patch.length() < 400, patch);
    }
}
