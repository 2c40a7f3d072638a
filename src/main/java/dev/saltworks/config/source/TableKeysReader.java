package dev.saltworks.config.source;

import dev.saltworks.config.CsvDialectReader;
import dev.saltworks.config.TypeDeclarations;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.DeclaredSchema;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.MetadataColumns;
import dev.saltworks.schema.Strftime;
import dev.saltworks.schema.TimeSpan;
import dev.saltworks.spec.Columns;
import dev.saltworks.spec.Decoding;
import dev.saltworks.spec.RowStep;
import dev.saltworks.spec.WriteMode;
import dev.saltworks.spec.WriteSpec;
import dev.saltworks.template.JsonTemplate;
import dev.saltworks.template.Template;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads how a stream's records are decoded and typed, and how they become its table. */
record TableKeysReader(SourceSettings source, StreamKeys keys, RowStepsReader steps) {
    List<String> key() {
        return keys.get("key").names();
    }

    /** The word of {@code write}, or its default. */
    String write(TimeKeyReader time) {
        ConfigValue write = keys.get("write");
        return write.word(
                !key().isEmpty() ? "merge" : time.isSet() ? "append" : "replace",
                "merge",
                "append",
                "replace",
                "replace-window");
    }

    WriteMode mode(TimeKeyReader time) {
        ConfigValue write = keys.get("write");
        WriteMode appends = keys.get("time").get("field").isSet() || source.readsFiles()
                ? new WriteMode.ReplaceRange(false)
                : new WriteMode.Append();
        switch (write(time)) {
            case "merge" -> {
                keys.get("key").require("write: merge goes by it. Name the field that tells rows apart.");
                return new WriteMode.Merge(false);
            }
            case "replace-window" -> {
                keys.get("time").require("write: replace-window goes by its windows.");
                return new WriteMode.ReplaceWindow(false);
            }
            case "replace" -> {
                if (time.hasCoverage()) {
                    write.fault(
                            "replace would leave only the last run's time in the table. Use merge or replace-window, or run once with --full.");
                }
                return new WriteMode.Replace(key().isEmpty() ? appends : new WriteMode.Merge(false));
            }
            default -> {
                return appends;
            }
        }
    }

    /** Such a column is added after the steps, which therefore cannot drop it. */
    private boolean isParentKey(String field) {
        return source.top.get("streams").value().members().keySet().stream()
                .anyMatch(stream -> field.startsWith("_" + stream + "_"));
    }

    /** An appending stream's key serves only its children. */
    List<FieldPath> storedKey(TimeKeyReader time) {
        List<FieldPath> stored = key().stream()
                .map(part -> new FieldPath(isParentKey(part) ? part : steps.require(part, "the key", true)))
                .toList();
        return write(time).equals("append") ? List.of() : stored;
    }

    WriteSpec writeSpec(TimeKeyReader time, DeclaredSchema declared, boolean full) {
        WriteMode mode = mode(time);
        List<FieldPath> order = keys.get("latest").names().stream()
                .map(field -> new FieldPath(steps.require(field, "latest", false)))
                .toList();
        boolean replacesAll = full || mode.replacesTable();
        return new WriteSpec(
                full && !mode.replacesTable() ? new WriteMode.Replace(mode) : mode,
                storedKey(time),
                order.isEmpty() ? List.of(new FieldPath(MetadataColumns.EXTRACTED)) : order,
                source.readsFiles() ? null : time.field(field -> steps.require(field, "time.field", false), declared),
                keys.get("max_deleted").number(0.5, 0, 1),
                keys.get("max_rejected").whole(0, 0, Long.MAX_VALUE),
                (int) Math.max(
                        1,
                        Duration.ofMillis(keys.get("retention")
                                        .duration(new TimeSpan(30, ChronoUnit.DAYS))
                                        .millis())
                                .toDays()),
                0,
                mode instanceof WriteMode.Merge,
                true,
                replacesAll || !keys.get("partial").flag(false),
                keys.get("table").tableName());
    }

    Decoding decoding() {
        ConfigValue csv = keys.ofResponse("csv");
        ConfigValue sheet = keys.ofResponse("sheet");
        String format = keys.ofResponse("format")
                .word(sheet.isSet() ? "excel" : "detected", "json", "csv", "xml", "avro", "parquet", "excel");
        String path = keys.ofResponse("records")
                .text("")
                .replaceFirst("^\\$\\.?", "")
                .replaceAll("\\[\\*?]", ".*")
                .replaceFirst("^\\.", "");
        Matcher wildcard = Pattern.compile("(^|\\.)(\\*(\\..*)?)$").matcher(path);
        boolean passesThrough = wildcard.find();
        String plain = passesThrough ? path.substring(0, wildcard.start()) : path;
        List<String> names = csv.get("names").names();
        ConfigValue dialect = names.isEmpty() || csv.get("header").isSet()
                ? csv
                : csv.holding(csv.value().with("header", -1));
        return new Decoding(
                format.equals("detected") && csv.isSet() && path.isEmpty()
                        ? Decoding.Format.CSV
                        : Decoding.Format.valueOf(format.toUpperCase(Locale.ROOT)),
                plain.isEmpty() ? null : new FieldPath(plain),
                passesThrough ? wildcard.group(2) : "",
                "",
                CsvDialectReader.charset(csv.get("encoding")),
                CsvDialectReader.read(dialect, SourceSettingNames.PLAIN, names, key(), false),
                sheet.text(""),
                null,
                null);
    }

    /**
     * The columns, after the stream's own steps and those that add its parents' keys.
     *
     * @param asWritten the stored paths that stay as the source wrote them, such as those that children read
     */
    Columns columns(TimeKeyReader time, List<String> parentKeys, Set<String> asWritten) {
        TypeDeclarations declared = new TypeDeclarations(source.zone);
        keys.merged("types").forEach((path, type) -> {
            ConfigValue format = type.get("format");
            boolean isStrftime = type.value().isObject()
                    && type.only("type", "format").value().get("type").text().matches("(?i)date.*|timestamp")
                    && format.text("").contains("%");
            declared.type(
                    isStrftime
                            ? type.holding(type.value().with("format", format.parsed(Strftime::toJoda, "yyyy")))
                            : type,
                    steps.fate(path).stored());
        });
        keys.get("json")
                .names()
                .forEach(path -> declared.jsonFields.add(steps.fate(path).stored()));
        Set<String> key = storedKey(time).stream().map(FieldPath::text).collect(Collectors.toSet());
        Set<String> neverTimes = new HashSet<>(asWritten);
        key().forEach(part -> neverTimes.add(steps.fate(part).stored()));
        neverTimes.addAll(parentKeys);
        List<RowStep> all = new ArrayList<>(steps.steps());
        parentKeys.forEach(
                column -> all.add(new RowStep.Add(column, new JsonTemplate.Leaf(Template.variable(column)))));
        return new Columns(
                all,
                List.of(),
                declared.jsonFields.stream()
                        .map(path -> new FieldPath(path.replace("[]", "")))
                        .toList(),
                new DeclaredSchema(declared.types, declared.formats, Set.of(), Set.of(), key, null, "_", neverTimes));
    }
}
