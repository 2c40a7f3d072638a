package dev.saltworks.pipeline;

import com.hubspot.jinjava.objects.date.PyishDate;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A schedule of executions. Due time n is n intervals after the start, so monthly schedules do not drift. Minutes and
 * hours are elapsed time; longer units keep the start's local time of day across DST changes.
 *
 * @param context a template in which {@code due} is defined: an object, or the text of one
 * @param end exclusive
 */
public record Scheduler(
        String name,
        String description,
        String author,
        boolean paused,
        String category,
        Json context,
        int interval,
        ChronoUnit unit,
        LocalDateTime start,
        Optional<Instant> end,
        ZoneId zone) {
    private static final List<ChronoUnit> UNITS = List.of(
            ChronoUnit.MINUTES,
            ChronoUnit.HOURS,
            ChronoUnit.DAYS,
            ChronoUnit.WEEKS,
            ChronoUnit.MONTHS,
            ChronoUnit.YEARS);

    /** Validation errors are collected in {@code file}. */
    static Scheduler read(ConfigValue file) {
        file.allowing(
                "name",
                "description",
                "author",
                "paused",
                "category",
                "context",
                "interval",
                "unit",
                "start",
                "end",
                "timezone");
        ZoneId zone = file.get("timezone").parsed(Scheduler::zone, ZoneOffset.UTC);
        ChronoUnit unit = file.get("unit")
                .require("Say minute, hour, day, week, month or year.")
                .parsed(Scheduler::unit, ChronoUnit.DAYS);
        ConfigValue first = file.get("start").require("Give the first due.");
        Instant begin = first.time(zone).orElse(Instant.EPOCH);
        // A local start time that falls into a DST gap on the first day still applies unchanged to later days.
        boolean isLocalTime = !first.time(ZoneOffset.UTC).equals(first.time(ZoneOffset.MAX));
        LocalDateTime start = isLocalTime
                ? LocalDateTime.ofInstant(first.time(ZoneOffset.UTC).orElse(begin), ZoneOffset.UTC)
                : LocalDateTime.ofInstant(begin, zone);
        Optional<Instant> end = file.get("end").time(zone);
        if (end.filter(time -> !time.isAfter(begin)).isPresent()) {
            file.get("end").fault("is not after the start, so nothing would be due. Move it, or leave it out.");
        }
        ConfigValue context = file.get("context");
        return new Scheduler(
                Definitions.name(file.get("name")),
                file.get("description").text(""),
                file.get("author").text(""),
                file.get("paused").flag(false),
                Definitions.name(file.get("category")),
                context.value().isText() ? context.value() : context.object(),
                (int) file.get("interval").whole(1, 1, 100_000),
                unit,
                start,
                end,
                zone);
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new RefusedException("\"" + name + "\" is not a time zone. Write it as Europe/Berlin.");
        }
    }

    private static ChronoUnit unit(String word) {
        return UNITS.stream()
                .filter(unit ->
                        unit.name().equalsIgnoreCase(word) || unit.name().equalsIgnoreCase(word + "s"))
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "\"" + word + "\" is not known. Use minute, hour, day, week, month or year."));
    }

    private Instant due(long n) {
        return (unit.isTimeBased()
                        ? start.atZone(zone).plus(n * interval, unit)
                        : start.plus(n * interval, unit).atZone(zone))
                .toInstant();
    }

    /** The first due time after {@code last}, or the very first. Empty once the schedule has ended. */
    public Optional<Instant> next(Optional<Instant> last) {
        long n = last.map(time -> Math.max(0, unit.between(start.atZone(zone), time.atZone(zone)) / interval - 1))
                .orElse(0L);
        while (last.isPresent() && !due(n).isAfter(last.get())) {
            n++;
        }
        return Optional.of(due(n)).filter(due -> end.isEmpty() || due.isBefore(end.get()));
    }

    Json contextAt(Instant due) {
        Templates templates = new Templates(Map.of("due", new PyishDate(due.atZone(zone))));
        // Jinjava would leave out the offset, and isoformat() even the time of day.
        String iso = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssxxx", Locale.ROOT)
                .format(due.atZone(zone));
        Json template = context.mapText(text -> text.replaceAll("\\{\\{\\s*due\\s*}}", iso)
                .replace("due.isoformat()", "'" + iso + "'")
                .replace(".isoformat()", ".strftime('%Y-%m-%dT%H:%M:%S%z')"));
        Json rendered = template.isText()
                ? Text.json("context", templates.text("context", template.text()))
                : templates.render("context", template);
        if (!rendered.isObject()) {
            throw new RefusedException("context: is not a JSON object. Write it as {\"name\": value}.");
        }
        return rendered;
    }

    /** The secrets in the context. A context given as text must be rendered before they can be found. */
    Secrets secrets() {
        try {
            return Secrets.NONE.andWrittenIn("", context.isText() ? contextAt(due(0)) : context);
        } catch (RefusedException e) {
            return Secrets.NONE.and(context.text());
        }
    }

    public Json toJson() {
        return Json.object()
                .with("name", name)
                .with("description", description)
                .with("author", author)
                .with("paused", paused)
                .with("category", category)
                .with("context", context)
                .with("interval", interval)
                .with("unit", unit.name().toLowerCase(Locale.ROOT).replaceFirst("s$", ""))
                .with("start", due(0))
                .with("end", end.orElse(null))
                .with("timezone", zone.equals(ZoneOffset.UTC) ? "UTC" : zone);
    }
}
