package dev.saltworks.schema;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.testing.Jobs;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VersionOrderTest {
    private final VersionOrder order = new VersionOrder(null, false, ZoneOffset.UTC);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-06-03T13:05:00.000000000Z",
                "2024-06-03 18:05:00 UTC+05:00",
                "Mon, 03 Jun 2024 13:05:00 GMT",
                "Mon, 3 Jun 2024 15:05:00 +0200",
                "Mon Jun 03 13:05:00 +0000 2024",
                "Mon Jun  3 13:05:00 2024",
                "June 3, 2024 1:05 PM",
                "03-JUN-2024 13:05",
                "2024/06/03 13:05:00",
                "2024-6-3 13:05",
                "2024-06-03 13:05:00 +0000 UTC",
                "03.06.2024 13:05",
                "20240603T130500Z",
                "/Date(1717419900000)/",
                " 2024-06-03T13:05Z "
            })
    void anUnambiguousTimeIsComparedAsAnInstant(String text) {
        assertEquals(order.key(Instant.parse("2024-06-03T13:05:00Z")), order.key(text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"03/06/2024 10:00", "28/05/2024", "6/3/24 1:05 PM", "0000-00-00 00:00:00", "3 Jun 2024 at noon"})
    void anAmbiguousDateIsNeverComparedAsText(String text) {
        assertEquals(VersionOrder.Kind.UNREADABLE, VersionOrder.Kind.of(order.key(text)));
    }

    @Test
    void aDeclaredPatternKeepsAllNineDigits() {
        VersionOrder declared = new VersionOrder(
                new ValueFormat("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", ZoneOffset.UTC), true, ZoneOffset.UTC);
        assertTrue(
                declared.key("2024-06-03 13:05:00.000000001").compareTo(declared.key("2024-06-03 13:05:00.000000002"))
                        < 0);
    }

    @ParameterizedTest
    @CsvSource({
        "1717236000,2024-06-01T10:00:00Z",
        "1717236000000,2024-06-01T10:00:00Z",
        "1717236000.25,2024-06-01T10:00:00.250Z",
        "1717236000123456789,2024-06-01T10:00:00.123456Z",
        "20240601,",
        "20240601100000,",
        "2024,"
    })
    void aDeclaredTimestampReadsAnEpochCountButNotACompactDateAsOne(String text, Instant time) {
        DeclaredSchema declared = Jobs.of("{'ms.data.default.type': {'at': 'timestamp'}}")
                .columns()
                .declared();
        Type.Struct columns = SchemaEvolution.of(Type.Struct.EMPTY, new ObservedTypes(), declared, ObservedTypes::new)
                .columns();
        assertEquals(
                time,
                new ValueCoercer(columns, declared, null, ZoneOffset.UTC, List::of)
                        .fit(Map.of("at", text), 0, new HashMap<>())[0]);
    }
}
