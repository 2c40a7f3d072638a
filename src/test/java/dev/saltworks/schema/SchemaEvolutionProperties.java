package dev.saltworks.schema;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.saltworks.api.FailedException;
import dev.saltworks.api.Json;
import dev.saltworks.schema.Type.Scalar;
import dev.saltworks.testing.AnyJson;
import dev.saltworks.testing.Workspace;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class SchemaEvolutionProperties {
    @Provide
    Arbitrary<List<Map<String, Object>>> batches() {
        return AnyJson.records().list().ofMaxSize(4);
    }

    private static ObservedTypes shape(List<?> records) {
        ObservedTypes shape = new ObservedTypes();
        records.forEach(shape::add);
        return shape;
    }

    private static Type.Struct evolve(Type.Struct existing, List<?> batch, List<?> stored) {
        return SchemaEvolution.of(existing, shape(batch), DeclaredSchema.NOTHING, () -> shape(stored))
                .columns();
    }

    /** What a row gives back, under the source's names. */
    private static Object back(Object cell, Type type) {
        if (cell instanceof Row row) {
            Map<String, Object> members = new LinkedHashMap<>();
            List<Type.Field> fields = ((Type.Struct) type).fields();
            IntStream.range(0, fields.size())
                    .forEach(i -> members.put(
                            fields.get(i).source(),
                            back(row.get(i), fields.get(i).type())));
            return members;
        }
        if (cell instanceof Object[] items) {
            return Stream.of(items)
                    .map(item -> back(item, ((Type.Array) type).element()))
                    .toList();
        }
        return cell instanceof Double number ? Values.ofDouble(number) : cell;
    }

    private static Object fitAndCheck(Type.Struct columns, Object record, Map<String, Object> rescued) {
        Object stored = back(
                RowFactory.create(new ValueCoercer(columns, RowFactory::create).fit((Map<?, ?>) record, 0, rescued)),
                columns);
        AnyJson.assertKept(record, stored, "", Json.of(rescued).members());
        return stored;
    }

    @Property(seed = "5", tries = 3000)
    void anyRecordsComeBackWithEveryValueAndAWiderTypeStillHoldsTheStoredOnes(
            @ForAll("batches") List<Map<String, Object>> first, @ForAll("batches") List<Map<String, Object>> second) {
        Type.Struct before = evolve(Type.Struct.EMPTY, first, List.of());
        List<Object> stored = first.stream()
                .map(record -> fitAndCheck(before, record, new HashMap<>()))
                .toList();
        Type.Struct after = evolve(before, second, stored);
        second.forEach(record -> fitAndCheck(after, record, new HashMap<>()));
        Map<String, Object> lost = new HashMap<>();
        stored.forEach(record -> fitAndCheck(after, record, lost));
        assertEquals(Map.of(), lost);
        before.fields()
                .forEach(field -> assertEquals(
                        field.name(), after.field(field.source()).orElseThrow().name()));
        List<String> names = Stream.concat(after.fields().stream().map(Type.Field::name), MetadataColumns.ALL.stream())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        assertEquals(names.size(), Set.copyOf(names).size(), names::toString);
    }

    @Property(seed = "6")
    void observedTypesOfPartsMergeToThoseOfTheWhole(
            @ForAll("batches") List<Map<String, Object>> first, @ForAll("batches") List<Map<String, Object>> second) {
        assertEquals(
                evolve(
                        Type.Struct.EMPTY,
                        Stream.concat(first.stream(), second.stream()).toList(),
                        List.of()),
                SchemaEvolution.of(
                                Type.Struct.EMPTY,
                                shape(first).merge(shape(second)),
                                DeclaredSchema.NOTHING,
                                ObservedTypes::new)
                        .columns());
    }

    private static Type typeOf(String values) {
        List<?> records = Json.parse(values).items().stream()
                .map(value -> Json.object().with("v", value).value())
                .toList();
        return evolve(Type.Struct.EMPTY, records, List.of())
                .field("v")
                .map(Type.Field::type)
                .orElse(null);
    }

    @Test
    void aNewColumnGetsTheNarrowestTypeThatKeepsItsDigits() {
        assertEquals(Scalar.LONG, typeOf("[1, null, {}, []]"));
        assertEquals(new Type.Decimal(38, 0), typeOf("[1, 18446744073709551615]"));
        assertEquals(Scalar.DOUBLE, typeOf("[1, 0.30000000000000004]"));
        assertEquals(new Type.Decimal(38, 1), typeOf("[9007199254740993, 0.5]"));
        assertEquals(Scalar.STRING, typeOf("[1, \"a\"]"));
        assertEquals(Scalar.STRING, typeOf("[1e400]"));
        assertNull(typeOf("[null, {}, [], [null]]"));
    }

    @Test
    void anObjectKeyedByIdsIsRefusedWithARemedy() {
        Map<String, Object> wide = new HashMap<>();
        IntStream.rangeClosed(0, ObservedTypes.MAX_COLUMNS).forEach(id -> wide.put("id" + id, 1L));
        Workspace.assertExplains(
                "sw.json.fields", assertThrows(FailedException.class, () -> shape(List.of(Map.of("byId", wide)))));
    }
}
