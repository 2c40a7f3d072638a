package dev.saltworks.schema;

import dev.saltworks.api.Json;
import dev.saltworks.settings.Setting;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Profiles a batch's CSV columns: parses non-canonical cells for type inference, and warns of columns that need a
 * setting to be parsed.
 */
public final class CsvColumnProfiler implements Serializable {
    private static final long serialVersionUID = 1L;

    /** So many text cells of a column are looked at for a warning. */
    private static final int SAMPLE = 1_000;

    private static final int MAX_NULL_WORDS = 3;

    private static final List<CsvCellParser> SPELLINGS = List.of(
            CsvCellParser.USUAL,
            new CsvCellParser(',', null, false),
            new CsvCellParser('.', ',', false),
            new CsvCellParser(',', '.', false),
            new CsvCellParser(',', ' ', false),
            new CsvCellParser('.', ' ', false),
            new CsvCellParser('.', '\'', false));

    /** A number with a currency or a unit, inside any sign or brackets. */
    private static final Pattern WITH_UNIT = Pattern.compile(
            "[(-]?(\\p{Sc}\\h?|[A-Z]{3}\\h)?-?\\d(?:[\\d.,'\\h]*\\d)?(\\h?[%\\p{Sc}]|\\h[a-z\u00B0][\\p{L}/]{0,3}|\\h[A-Z]{3})?[)-]?");

    private static final Pattern NULL_WORD =
            Pattern.compile("(?i)#.*|-+|\\?|\\\\N|n/?a|n\\.a\\.|null|nil|none|nan|-?inf(inity)?|unknown");

    /** A column of such a name whose numbers all lie between 1982 and 2064 seems to hold a spreadsheet's dates. */
    private static final Pattern DATE_NAME =
            Pattern.compile("(?i:(.*[_ ])?(day|date|at|on)|date[_ ].*)|.*[a-z](Date|Day|At)");

    private static final double FIRST_DAY = 30_000;
    private static final double LAST_DAY = 60_000;

    /** Digits and no space, as in 00501 or 12E3. In a column with such codes, numbers are codes too. */
    private static final Pattern CODE = Pattern.compile("(?=.*\\d)\\S+");

    private final CsvCellParser cells;
    private final DeclaredSchema declared;
    private final LinkedHashMap<String, Column> columns = new LinkedHashMap<>();

    public CsvColumnProfiler(CsvCellParser cells, DeclaredSchema declared) {
        this.cells = cells;
        this.declared = declared;
    }

    /** Profiles a record, and returns it with its cells parsed for type inference. */
    public Map<String, Object> add(Map<String, Object> record) {
        Map<String, Object> typed = new LinkedHashMap<>();
        record.forEach((name, cell) -> {
            Object value = cell;
            Type type = declared.typeOf(name);
            if (cell != null
                    && type == null
                    && !cells.allText()
                    && !declared.keys().contains(name)) {
                value = cell instanceof String text ? Objects.requireNonNullElse(cells.read(text), cell) : cell;
                column(name).add(value);
            } else if (cell instanceof String
                    && type != null
                    && (Type.isNumber(type) || Type.isTime(type))
                    && new ValueReader(type, name, declared, cells, ZoneOffset.UTC).read(cell) instanceof String) {
                column(name).add(cell);
            }
            typed.put(name, value);
        });
        return typed;
    }

    private Column column(String name) {
        return columns.computeIfAbsent(name, unseen -> new Column());
    }

    public void merge(CsvColumnProfiler other) {
        other.columns.forEach((name, column) -> column(name).merge(column));
    }

    /** For a table that had these columns before the batch. */
    public List<String> warnings(Type.Struct existing) {
        List<String> warnings = new ArrayList<>();
        columns.forEach((name, column) -> column.finding(name)
                .filter(found -> !declared.leavesOut("", name))
                .ifPresent(found -> warnings.add("The CSV column \"" + name + "\" " + found
                        + (existing.field(name)
                                        .filter(field -> field.type() == Type.Scalar.STRING)
                                        .isPresent()
                                ? " The table holds the column as text, so that takes a new major version in "
                                        + Setting.ASSET + "."
                                : "")
                        + (declared.typeOf(name) != null
                                ? ""
                                : " To keep it as it is, declare its present type in " + Setting.TYPES + "."))));
        return warnings;
    }

    /** What all of a column's text cells have in common. */
    private static final class Column implements Serializable {
        private static final long serialVersionUID = 1L;

        private final ArrayList<CsvCellParser> spellings = new ArrayList<>(SPELLINGS);
        private final LinkedHashSet<String> units = new LinkedHashSet<>();
        private final LinkedHashSet<String> nullWords = new LinkedHashSet<>();
        private @Nullable List<String> timePatterns;
        private String example = "";
        private boolean negatives;
        private boolean codes;
        private boolean fractions;
        private long numbers;
        private long dayCounts;
        private long texts;

        void add(Object value) {
            if (value instanceof Number number) {
                numbers++;
                fractions |= !(number instanceof Long);
                dayCounts +=
                        dayCounts == numbers - 1 && number.doubleValue() > FIRST_DAY && number.doubleValue() < LAST_DAY
                                ? 1
                                : 0;
            } else if (value instanceof String cell && !cell.isBlank() && ++texts <= SAMPLE) {
                addText(cell.strip());
            }
        }

        private void addText(String text) {
            if (NULL_WORD.matcher(text).matches() && (nullWords.size() < MAX_NULL_WORDS || nullWords.contains(text))) {
                nullWords.add(text);
                return;
            }
            example = example.isEmpty() ? StringUtils.abbreviate(text, 60) : example;
            codes = codes || CODE.matcher(text).matches();
            if (spellings.isEmpty() && timePatterns != null && timePatterns.isEmpty()) {
                return;
            }
            Matcher unit = WITH_UNIT.matcher(text);
            String format = unit.matches()
                    ? Objects.toString(unit.group(1), "") + "#" + Objects.toString(unit.group(2), "")
                    : "#";
            String number = new ValueFormat(format, ZoneOffset.UTC).number(text);
            units.add(format);
            negatives |= number.endsWith(")") || number.endsWith("-");
            spellings.removeIf(spelling -> spelling.declaredNumber(number) == null || units.size() > 1);
            keepPatterns(Times.parse(text, ZoneOffset.UTC) != null ? List.of() : TimePatterns.reading(text));
        }

        private void keepPatterns(List<String> reading) {
            timePatterns = timePatterns == null
                    ? reading
                    : timePatterns.stream().filter(reading::contains).toList();
        }

        void merge(Column other) {
            units.addAll(other.units);
            spellings.removeIf(spelling -> !other.spellings.contains(spelling) || units.size() > 1);
            nullWords.addAll(other.nullWords);
            if (other.timePatterns != null) {
                keepPatterns(other.timePatterns);
            }
            example = example.isEmpty() ? other.example : example;
            negatives |= other.negatives;
            codes |= other.codes;
            fractions |= other.fractions;
            numbers += other.numbers;
            dayCounts += other.dayCounts;
            texts += other.texts;
        }

        Optional<String> finding(String name) {
            if (texts == 0
                    && numbers > 0
                    && dayCounts == numbers
                    && DATE_NAME.matcher(name).matches()) {
                return Optional.of("has numbers that look like a spreadsheet's dates. To read them so, set "
                        + declaration(name, fractions ? "timestamp" : "date", ValueFormat.SPREADSHEET) + ".");
            }
            if (example.isEmpty()) {
                return Optional.of("has numbers, and " + Json.of(nullWords)
                                + " among them. To read that as null, set " + Setting.CSV + "="
                                + Json.object().with(Setting.CSV_NULLS.toString(), nullWords) + ".")
                        .filter(found -> numbers > 0 && !nullWords.isEmpty());
            }
            if (timePatterns != null && !timePatterns.isEmpty()) {
                return Optional.of("has dates such as \"" + example
                        + "\", which are not read as dates. To read them, set "
                        + timePatterns.stream()
                                .map(pattern ->
                                        declaration(name, pattern.contains("mm") ? "timestamp" : "date", pattern))
                                .collect(Collectors.joining(" or "))
                        + ".");
            }
            return spellings.stream()
                    .findFirst()
                    .map(spelling ->
                            "has numbers such as \"" + example + "\", which are not read as numbers. To read them, set "
                                    + numberSettings(name, spelling) + ".")
                    .or(() -> Optional.of("has numbers, and some text such as \"" + example
                                    + "\" among them. To read the numbers and rescue the rest, set "
                                    + declaration(name, fractions ? "double" : "long", "#") + ".")
                            .filter(found -> !codes && numbers >= 2 * texts));
        }

        private String numberSettings(String name, CsvCellParser first) {
            List<String> settings = new ArrayList<>();
            if (!first.equals(CsvCellParser.USUAL)) {
                // 1,234 may be either.
                boolean either = first.thousands() == null && spellings.contains(SPELLINGS.get(2));
                settings.add(separators(first) + (either ? " or " + separators(SPELLINGS.get(2)) : ""));
            }
            String format = units.iterator().next();
            if (negatives || !format.equals("#") || settings.isEmpty()) {
                settings.add(declaration(name, "double", format));
            }
            return String.join(" and ", settings);
        }

        private static String separators(CsvCellParser spelling) {
            Json csv = spelling.decimal() == '.'
                    ? Json.object()
                    : Json.object().with(Setting.CSV_DECIMAL.toString(), spelling.decimal());
            return Setting.CSV + "="
                    + (spelling.thousands() == null
                            ? csv
                            : csv.with(Setting.CSV_THOUSANDS.toString(), spelling.thousands()));
        }

        private static String declaration(String name, String type, String format) {
            return Setting.TYPES + "="
                    + Json.object()
                            .with(
                                    name,
                                    format.equals("#")
                                            ? type
                                            : Json.object().with("type", type).with("format", format));
        }
    }
}
