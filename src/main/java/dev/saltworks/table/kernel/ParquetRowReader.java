package dev.saltworks.table.kernel;

import static java.util.Objects.requireNonNull;

import dev.saltworks.schema.Type;
import dev.saltworks.store.StoragePath;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads one Parquet file as rows of {@link Cells}. A column that the file lacks, or that is not wanted, is null. */
final class ParquetRowReader implements Closeable {
    /** Spark marks a file so if its old dates are in the Julian calendar. */
    private static final List<String> JULIAN =
            List.of("org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96");

    private final ParquetFileReader file;
    private final MessageType schema;
    private final Type.Struct columns;
    private @Nullable Field[] fields = new Field[0];
    private long leftInGroup;

    /** The wanted columns are given by their names. */
    ParquetRowReader(StoragePath path, long bytes, Type.Struct columns, Predicate<String> wanted) throws IOException {
        this.columns = columns;
        this.file = ParquetFileReader.open(
                new Input(path, bytes),
                ParquetReadOptions.builder()
                        .withCodecFactory(new CodecFactory(new Configuration(false), 0))
                        .build());
        if (JULIAN.stream().anyMatch(file.getFileMetaData().getKeyValueMetaData()::containsKey)) {
            file.close();
            throw new NeedsSparkException("another tool wrote " + path.name() + " in the Julian calendar");
        }
        Function<String, org.apache.parquet.schema.@Nullable Type> stored =
                members(file.getFileMetaData().getSchema());
        this.schema = new MessageType(
                "wanted",
                columns.fields().stream()
                        .map(Type.Field::name)
                        .filter(wanted)
                        .map(stored)
                        .filter(Objects::nonNull)
                        .toList());
        file.setRequestedSchema(schema);
    }

    /** As in Spark, the letter case of a name does not matter. */
    private static Function<String, org.apache.parquet.schema.@Nullable Type> members(GroupType group) {
        Map<String, org.apache.parquet.schema.Type> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        group.getFields().forEach(field -> byName.put(field.getName(), field));
        return byName::get;
    }

    /** Null after the last row. */
    Object @Nullable [] read() throws IOException {
        while (leftInGroup == 0) {
            PageReadStore pages = file.readNextRowGroup();
            if (pages == null) {
                return null;
            }
            leftInGroup = pages.getRowCount();
            fields = members(columns, schema, List.of(), pages);
        }
        leftInGroup--;
        return readAll(fields);
    }

    private static Object[] readAll(@Nullable Field[] members) {
        Object[] cells = new Object[members.length];
        for (int i = 0; i < cells.length; i++) {
            Field member = members[i];
            cells[i] = member == null ? null : member.read();
        }
        return cells;
    }

    private @Nullable Field[] members(Type.Struct struct, GroupType group, List<String> path, PageReadStore pages) {
        Function<String, org.apache.parquet.schema.@Nullable Type> stored = members(group);
        return struct.fields().stream()
                .map(field -> {
                    org.apache.parquet.schema.Type found = stored.apply(field.name());
                    return found == null ? null : field(field.type(), found, path, pages);
                })
                .toArray(Field[]::new);
    }

    private Field field(Type type, org.apache.parquet.schema.Type stored, List<String> parent, PageReadStore pages) {
        List<String> path = ListUtils.union(parent, List.of(stored.getName()));
        String[] names = path.toArray(String[]::new);
        int definition = schema.getMaxDefinitionLevel(names);
        if (stored.isRepetition(org.apache.parquet.schema.Type.Repetition.REPEATED)) {
            throw ParquetTypes.unknownLayout(stored);
        }
        if (stored.isPrimitive()) {
            UnaryOperator<Object> decoder = ParquetTypes.decoder(type, stored.asPrimitiveType());
            ColumnDescriptor descriptor = schema.getColumnDescription(names);
            ColumnReader column = new ColumnReaderImpl(
                    descriptor, pages.getPageReader(descriptor), new PrimitiveConverter() {}, null);
            return new Field(new ColumnReader[] {column}, definition, () -> {
                Object value = decoder.apply(ParquetTypes.physical(column));
                column.consume();
                return value;
            });
        }
        if (type instanceof Type.Struct struct) {
            @Nullable Field[] members = members(struct, stored.asGroupType(), path, pages);
            ColumnReader[] leaves = Stream.of(members)
                    .filter(Objects::nonNull)
                    .flatMap(member -> Stream.of(requireNonNull(member).leaves))
                    .toArray(ColumnReader[]::new);
            if (leaves.length > 0) {
                return new Field(leaves, definition, () -> readAll(members));
            }
        }
        org.apache.parquet.schema.Type list = stored.asGroupType().getType(0);
        if (!(type instanceof Type.Array array)
                || list.isPrimitive()
                || !list.getName().equals("list")) {
            throw ParquetTypes.unknownLayout(stored);
        }
        Field element =
                field(array.element(), list.asGroupType().getType(0), ListUtils.union(path, List.of("list")), pages);
        int repetition = schema.getMaxRepetitionLevel(names) + 1;
        return new Field(element.leaves, definition, () -> element.readItems(repetition, definition + 1));
    }

    /** A field at any depth, put together again from the levels of the columns below it. */
    private static final class Field {
        final ColumnReader[] leaves;
        private final int definition;
        private final Supplier<Object> value;

        /** At this definition level and above, it has a value. */
        Field(ColumnReader[] leaves, int definition, Supplier<Object> value) {
            this.leaves = leaves;
            this.definition = definition;
            this.value = value;
        }

        @Nullable
        Object read() {
            return skipsBelow(definition) ? null : value.get();
        }

        /** For an array's element. The levels are those at which the array has a further one, and any at all. */
        Object[] readItems(int repetition, int present) {
            List<@Nullable Object> items = new ArrayList<>();
            if (!skipsBelow(present)) {
                do {
                    items.add(read());
                } while (leaves[0].getCurrentRepetitionLevel() == repetition);
            }
            return items.toArray();
        }

        private boolean skipsBelow(int level) {
            if (leaves[0].getCurrentDefinitionLevel() >= level) {
                return false;
            }
            for (ColumnReader leaf : leaves) {
                leaf.consume();
            }
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private record Input(StoragePath path, long bytes) implements InputFile {
        @Override
        public long getLength() {
            return bytes;
        }

        @Override
        public SeekableInputStream newStream() {
            SeekableFile in = new SeekableFile(path);
            return new DelegatingSeekableInputStream(in) {
                @Override
                public long getPos() {
                    return in.getPos();
                }

                @Override
                public void seek(long position) throws IOException {
                    in.seek(position);
                }
            };
        }
    }
}
