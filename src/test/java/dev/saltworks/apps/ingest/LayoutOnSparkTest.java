package dev.saltworks.apps.ingest;

import org.junit.jupiter.api.BeforeEach;

class LayoutOnSparkTest extends LayoutTest {
    @BeforeEach
    void useSpark() {
        space.onSpark();
    }
}
