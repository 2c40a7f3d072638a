package dev.saltworks.lake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.schema.DeltaSchema;
import dev.saltworks.store.Lock;
import dev.saltworks.testing.Workspace;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateFilesTest {
    private final List<Json> files = new ArrayList<>(
            IntStream.range(0, 5_000).mapToObj(StateFilesTest::file).toList());
    private Workspace space;
    private AssetMetadataWriter metadata;
    private Lock lock;
    private int runs;

    private static Json file(int number) {
        return Json.object()
                .with("unit", Map.of("file.path", "/drops/" + number + ".csv"))
                .with("edition", "1717200000000:" + number);
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        space = new Workspace(folder);
        lock = space.asset().metadata("lock").tryLock().orElseThrow();
        metadata = new AssetMetadataWriter(space.asset(), lock, () -> false);
    }

    @AfterEach
    void close() {
        lock.close();
    }

    /** Commits the state with more files in it, and gives it. */
    private Json commit(int newFiles, boolean revises) {
        IntStream.range(0, newFiles).forEach(unused -> files.add(file(files.size())));
        Json state = Json.object().with("number", ++runs).with("units", files);
        metadata.storeStates("run" + runs, Map.of("job", state));
        AssetHead next = metadata.head().withStates(List.of("job"), "run" + runs, false);
        Provenance provenance = Provenance.next(
                space.asset(), Optional.empty(), new Origin(Origin.APPLICATION, "", Json.object(), List.of()));
        metadata.advance(revises ? metadata.publish(next, 0, DeltaSchema.EMPTY, provenance, List.of()) : next);
        assertEquals(Optional.of(state), space.asset().state("job"));
        return state;
    }

    private long bytes() {
        return FileUtils.sizeOfDirectory(new File(space.lake));
    }

    @Test
    void aRevisionStoresWhatChangedInALargeState() {
        commit(0, true);
        long before = bytes();
        commit(1, true);
        assertTrue(bytes() - before < 2_000, bytes() - before + " bytes");
    }

    @Test
    void everyKeptRevisionHasItsStateAndNoBaseOutlivesItsUse() {
        Random random = new Random(1);
        List<Json> states = new ArrayList<>();
        for (int step = 0; step < 30; step++) {
            boolean revises = step == 0 || random.nextBoolean();
            Json state = commit(random.nextInt(3) == 0 ? 400 : 20, revises);
            if (revises) {
                states.add(state);
            }
            if (step % 10 == 9) {
                metadata.advance(metadata.head().withRevisions(Math.max(0, states.size() - 3), states.size() - 1));
            }
            for (int number = metadata.head().firstKept(); number < states.size(); number++) {
                assertEquals(
                        Optional.of(Map.of("job", states.get(number))),
                        space.asset().statesAt(space.asset().require(number)));
            }
        }
        assertTrue(
                space.asset().metadata("state-bases").list().size() <= 4,
                space.asset().metadata("state-bases").list()::toString);
    }
}
