package dev.saltworks.store;

import static dev.saltworks.testing.Workspace.assertHolds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.testing.Workspace;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoragePathTest {
    @TempDir
    Path folder;

    private StoragePath local(String name) {
        return StoragePath.of(folder.resolve(name).toString(), Configuration::new);
    }

    @Test
    void aLocalLockIsHeldByOneAtATime() {
        try (Lock first = local("lock").tryLock().orElseThrow()) {
            first.confirm();
            assertEquals(Optional.empty(), local("lock").tryLock());
        }
        local("lock").tryLock().orElseThrow().close();
    }

    @Test
    void anUnrenewedLeaseExpiresAndItsHolderFailsToConfirmIt() {
        AtomicLong clock = new AtomicLong(1_000_000);
        try (Lock dead = LeaseLock.tryTake(local("lease"), clock::get).orElseThrow()) {
            assertEquals(Optional.empty(), LeaseLock.tryTake(local("lease"), clock::get));
            clock.addAndGet(LeaseLock.TERM.toMillis());
            try (Lock next = LeaseLock.tryTake(local("lease"), clock::get).orElseThrow()) {
                next.confirm();
                assertHolds("ran out", assertThrows(FailedException.class, dead::confirm));
            }
        }
    }

    @Test
    void aStoredFileOfANewerFormatIsRefusedAndADamagedOneIsNamed() {
        StoredJson.write(local("a.json"), Json.object().with("n", 1));
        assertEquals(
                Workspace.json("{'formatVersion': 1, 'n': 1}"),
                StoredJson.read(local("a.json")).orElseThrow());
        local("a.json").write("{\"formatVersion\": 2}".getBytes(UTF_8));
        assertHolds("Upgrade Saltworks", assertThrows(RefusedException.class, () -> StoredJson.read(local("a.json"))));
        local("a.json").write("{\"format".getBytes(UTF_8));
        assertHolds("a.json is damaged", assertThrows(FailedException.class, () -> StoredJson.read(local("a.json"))));
    }
}
