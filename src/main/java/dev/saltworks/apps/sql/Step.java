package dev.saltworks.apps.sql;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.api.Secrets;
import dev.saltworks.input.ConfigValue;
import dev.saltworks.input.Text;
import dev.saltworks.store.StoragePath;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One validated SQL statement.
 *
 * @param imports by alias
 * @param alias under which later steps see its rows; may be empty
 */
public record Step(
        String name,
        Map<String, AssetPath> imports,
        String sql,
        Json params,
        String alias,
        Optional<AssetPath> output,
        Optional<Instant> dataTime) {
    private static final Pattern SETTINGS = Pattern.compile("(?im)^\\s*SET\\b|\\b(OPTIONS|TBLPROPERTIES)\\s*\\(");
    private static final Pattern TEXT_OR_COMMENT = Pattern.compile("(?s)'[^']*'|\"[^\"]*\"|--[^\n]*|/\\*.*?\\*/");
    private static final Pattern PAIR =
            Pattern.compile("([\\w.-]+)['\"`]?\\s*(?:=?\\s*(['\"])(.+?)\\2|=\\s*([^\\s;,)]+))");

    /** Reads the application's input, and reports all its errors together. */
    public static List<Step> all(Platform platform, Json json) {
        ConfigValue input = ConfigValue.of(json).allowing("steps");
        List<Step> steps = new ArrayList<>();
        for (ConfigValue step : input.get("steps")
                .require("List the statements, as in {\"steps\": [{\"sql\": \"SELECT 1 AS n\"}]}.")
                .oneOrMany()) {
            steps.add(read(
                    platform,
                    step.allowing("name", "imports", "sql", "sqlFile", "params", "alias", "output"),
                    "step " + (steps.size() + 1)));
        }
        input.check();
        return steps;
    }

    private static Step read(Platform platform, ConfigValue step, String defaultName) {
        Map<String, AssetPath> imports = new LinkedHashMap<>();
        for (ConfigValue each : step.get("imports").oneOrMany()) {
            ConfigValue alias = each.allowing("alias", "asset")
                    .get("alias")
                    .require("Give the name that the SQL uses for the asset.");
            if (imports.put(alias(alias), each.get("asset").asset()) != null) {
                alias.fault("is imported twice. Give each asset its own.");
            }
        }
        Json params = step.get("params").object();
        params.members().forEach((name, value) -> {
            if (value.isArray() || value.isObject()) {
                step.get("params")
                        .get(name)
                        .fault(
                                "is not a single value. Pass a list as text, and take it apart with split or from_json.");
            }
        });
        ConfigValue output = step.get("output").allowing("asset", "dataTime");
        return new Step(
                step.get("name").text(defaultName),
                imports,
                sql(platform, step),
                params,
                alias(step.get("alias")),
                output.isSet() ? Optional.of(output.get("asset").target()) : Optional.empty(),
                output.get("dataTime").time());
    }

    private static String alias(ConfigValue given) {
        String alias = given.text("");
        if (given.isSet() && !alias.matches("[A-Za-z_]\\w*")) {
            given.fault(given.value() + " cannot name a table. Use letters, digits and '_'.");
        }
        return alias.toLowerCase(Locale.ROOT);
    }

    private static String sql(Platform platform, ConfigValue step) {
        ConfigValue file = step.get("sqlFile");
        if (!file.isSet()) {
            return step.get("sql")
                    .require("Give the statement, or its file as sqlFile.")
                    .text("");
        }
        if (step.get("sql").isSet()) {
            file.fault("cannot stand beside sql. Keep one.");
        }
        String name = file.text("");
        Optional<String> sql = Stream.concat(
                        Stream.of(name), platform.setting("saltworks.home").map(home -> home + "/" + name).stream())
                .map(location -> StoragePath.of(location, platform::hadoop))
                .filter(path -> !path.isFolder())
                .flatMap(path -> path.read().stream())
                .findFirst()
                .map(content -> Text.decode(name, content));
        if (sql.isEmpty()) {
            file.fault("there is no file " + name + ". Check the path; on a cluster, give a URI.");
        }
        return sql.orElse("");
    }

    /** Whether the statement may use a table of this name. */
    boolean mentions(String table) {
        return Pattern.compile("(?i)(?<!\\w)" + table + "(?!\\w)")
                .matcher(sql + " " + params.members().values())
                .find();
    }

    /** Whether a later step reads this step's rows before its alias is reused. */
    boolean isReadBy(List<Step> later) {
        Pattern asTable =
                Pattern.compile("(?is)(\\b(from|join|table|using)|\\bfrom\\b.*,)\\s*`?\\b" + alias + "\\b(?!\\s*\\()");
        for (Step step : alias.isEmpty() ? List.<Step>of() : later) {
            if (step.imports.containsKey(alias)) {
                return false;
            }
            if (asTable.matcher(TEXT_OR_COMMENT.matcher(step.sql).replaceAll(" "))
                    .find()) {
                return true;
            }
            if (step.alias.equals(alias)) {
                return false;
            }
        }
        return false;
    }

    /** The secrets in URLs, and in the key-value pairs of SET, OPTIONS and TBLPROPERTIES. */
    Secrets secrets() {
        Secrets secrets = Secrets.NONE;
        for (MatchResult address :
                Pattern.compile("\\w+://[^'\"\\s]+").matcher(sql).results().toList()) {
            secrets = secrets.andWrittenIn("", Json.of(address.group()));
        }
        Matcher command = SETTINGS.matcher(sql);
        for (MatchResult pair : PAIR.matcher(command.find() ? sql.substring(command.end()) : "")
                .results()
                .toList()) {
            secrets = secrets.andWrittenIn(
                    "parameters", Json.object().with(pair.group(1), pair.group(pair.group(3) != null ? 3 : 4)));
        }
        return secrets;
    }

    /** The step for lineage, with its SQL file inlined and secrets redacted. */
    Json toJson() {
        Map<String, Json> shown = params.members();
        shown.replaceAll(
                (param, value) -> Secrets.NONE.andWrittenIn(param, value).redact(value));
        List<Json> imported = new ArrayList<>();
        imports.forEach(
                (as, asset) -> imported.add(Json.object().with("alias", as).with("asset", asset)));
        Json target = Json.object().with("asset", output.orElse(null)).with("dataTime", dataTime.orElse(null));
        return Json.object()
                .with("name", name)
                .with("imports", imported)
                .with("sql", secrets().redact(sql))
                .with("params", shown)
                .with("alias", alias.isEmpty() ? null : alias)
                .with("output", output.isPresent() ? target : null);
    }
}
