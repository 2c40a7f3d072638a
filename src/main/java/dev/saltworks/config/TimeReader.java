package dev.saltworks.config;

import dev.saltworks.input.ConfigValue;
import dev.saltworks.schema.FieldPath;
import dev.saltworks.schema.TimePatterns;
import dev.saltworks.schema.TimeSpan;
import dev.saltworks.schema.Times;
import dev.saltworks.spec.Bound;
import dev.saltworks.spec.Tick;
import dev.saltworks.spec.TimeFormat;
import dev.saltworks.spec.WriteSpec;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads bounds of time, and the formats of times. */
public final class TimeReader {
    private static final Pattern AGO =
            Pattern.compile("P(?=\\d+D|T\\d)(?:(\\d{1,5})D)?T?(?:(\\d{1,6})H)?(?:(\\d{1,7})M)?(?:\\.(.+))?");

    private TimeReader() {}

    /** A date or time, {@code -} for now, or a duration before now. Any other text is a fault. */
    public static Optional<Bound> bound(String text, ZoneId zone, Consumer<String> fault) {
        Matcher ago = AGO.matcher(text);
        Optional<Bound> bound;
        try {
            if (text.equals("-")) {
                bound = Optional.of(new Bound(
                        text, null, Period.ZERO, Duration.ZERO, new Tick(ChronoUnit.MINUTES, ZoneOffset.UTC)));
            } else if (ago.matches()) {
                ChronoUnit smallest = ago.group(3) != null
                        ? ChronoUnit.MINUTES
                        : ago.group(2) != null ? ChronoUnit.HOURS : ChronoUnit.DAYS;
                Duration elapsed = Duration.ofHours(NumberUtils.toLong(ago.group(2)))
                        .plusMinutes(NumberUtils.toLong(ago.group(3)));
                bound = Optional.of(new Bound(
                        text,
                        null,
                        Period.ofDays(NumberUtils.toInt(ago.group(1))),
                        elapsed,
                        new Tick(smallest, ago.group(4) == null ? zone : Times.zone(ago.group(4)))));
            } else if (text.equals("now") || TimeSpan.parse(text).isPresent()) {
                bound = Optional.of(Bound.before(
                        text, TimeSpan.parse(text.replaceFirst("^-", "")).orElse(TimeSpan.ZERO), zone));
            } else {
                bound = Optional.ofNullable(Times.parse(text, zone)).map(fixed -> Bound.of(text, fixed));
            }
        } catch (DateTimeException unknownZone) {
            bound = Optional.empty();
        }
        if (bound.isEmpty()) {
            fault.accept(
                    "\"" + text
                            + "\" is not a time. Write 2024-06-01, 2024-06-01T08:00:00Z, now, or 3d for the start of the day three days ago.");
        }
        return bound;
    }

    /** A record's format: {@code iso}, {@code epoc-millis}, {@code epoc-second} or a pattern. */
    public static TimeFormat format(ConfigValue format, ZoneId zone) {
        String text = format.text("iso").toLowerCase(Locale.ROOT);
        if (text.matches("iso|datetime")) {
            return new TimeFormat(TimeFormat.Kind.ANY, "", zone);
        }
        if (text.matches("epoch?([-_](milli|second)s?)?")) {
            return new TimeFormat(text.contains("second") ? TimeFormat.Kind.SECONDS : TimeFormat.Kind.MILLIS, "", zone);
        }
        return ofPattern(format, zone);
    }

    public static TimeFormat ofPattern(ConfigValue pattern, ZoneId zone) {
        TimeFormat format =
                new TimeFormat(TimeFormat.Kind.PATTERN, pattern.required("Give one such as yyyy-MM-dd."), zone);
        try {
            TimePatterns.formatter(format.pattern(), zone);
        } catch (IllegalArgumentException e) {
            if (pattern.isSet()) {
                pattern.fault(pattern.value() + " is not a Joda time pattern (" + e.getMessage()
                        + "). Quote plain letters, as in 'T', and write Z for +0000 or ZZ for +00:00.");
            }
            return new TimeFormat(TimeFormat.Kind.MILLIS, "", zone);
        }
        if (format.uses("hK") && !format.uses("a")) {
            pattern.fault("hh is the hour of a 12-hour clock, so afternoons would be taken for mornings. Use HH.");
        } else if (format.uses("m") && !format.uses("HkhK")) {
            pattern.fault("mm is the minute, and the pattern has no hour. Use MM for the month.");
        } else if (format.uses("D") && format.uses("M")) {
            pattern.fault("DD is the day of the year. Use dd for the day of the month.");
        }
        return format;
    }

    public static WriteSpec.@Nullable TimeField timeField(ConfigValue field, ZoneId zone) {
        if (!field.value().isObject()) {
            FieldPath path = field.path();
            return path == null ? null : new WriteSpec.TimeField(path, new TimeFormat(TimeFormat.Kind.ANY, "", zone));
        }
        field.only("name", "format", "timezone");
        return new WriteSpec.TimeField(
                new FieldPath(field.get("name").required("Name the record's field.")),
                format(field.get("format"), field.get("timezone").zone(zone)));
    }
}
