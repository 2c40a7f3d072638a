package dev.saltworks.apps.ingest;

import org.junit.jupiter.api.BeforeEach;

class ValuesOnSparkTest extends ValuesTest {
    @BeforeEach
    void useSpark() {
        space.onSpark();
    }
}
