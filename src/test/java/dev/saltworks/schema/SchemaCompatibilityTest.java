package dev.saltworks.schema;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.saltworks.api.Json;
import dev.saltworks.table.spark.SparkTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaCompatibilityTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
 a INT | A BIGINT, b STRING | a BIGINT, b STRING |
 a BIGINT | a INT | a BIGINT |
 a INT | a DOUBLE | a DOUBLE |
 a BIGINT | a DECIMAL(21,2) | a DECIMAL(21,2) |
 a ARRAY<STRUCT<x: FLOAT>> | a ARRAY<STRUCT<y: DATE, x: DOUBLE>> | a ARRAY<STRUCT<x: DOUBLE, y: DATE>> |
 a BIGINT | a DOUBLE | a BIGINT | "a" was bigint and is now double
 a DECIMAL(9,2) | a DECIMAL(9,4) | a DECIMAL(9,2) | "a" was decimal(9,2) and is now decimal(9,4)
 a STRUCT<x: INT, y: INT>, b INT | a STRUCT<x: STRING> | a STRUCT<x: INT, y: INT>, b INT | "a.x" was int and is now string; "a.y" is missing; "b" is missing
 """)
    void columnsMayBeAddedAndNumbersWidenedWithoutLoss(String earlier, String later, String merged, String faults) {
        SchemaCompatibility found = SchemaCompatibility.of(schema(earlier), schema(later));
        assertEquals(schema(merged), found.schema());
        assertEquals(faults == null ? "" : faults, String.join("; ", found.faults()));
    }

    private static Json schema(String ddl) {
        return SparkTypes.toJson(StructType.fromDDL(ddl));
    }
}
