package dev.saltworks.apps.ingest;

import org.junit.jupiter.api.BeforeEach;

class RemovalsOnSparkTest extends RemovalsTest {
    @BeforeEach
    void useSpark() {
        space.onSpark();
    }
}
