package dev.saltworks.job;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import dev.saltworks.api.RefusedException;
import dev.saltworks.api.Secrets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts a job together from its parts, and checks what concerns several of them. */
final class JobReader {
    private JobReader() {}

    static Job read(Map<String, Json> properties, String fileName, SecretResolver surroundings) {
        Findings findings = new Findings();
        References references = new References(properties, surroundings, findings);
        Settings settings = new Settings(properties, references, findings);
        JobKind kind = JobKind.read(settings);
        boolean dumps = DumpSpec.isAsked(settings);
        settings.keep(key -> kind.uses(key, dumps));
        kind.check(settings);
        Secrets secrets = secrets(properties, settings, kind, references.secrets());

        ZoneId zone = settings.get(Key.TIMEZONE).zone(ZoneOffset.UTC);
        Watermarks watermarks = Watermarks.read(settings.get(Key.WATERMARK), zone);
        List<SecondaryInput> inputs = SecondaryInput.read(settings.get(Key.SECONDARY_INPUT));
        Set<String> unitVariables = unitVariables(settings, watermarks, inputs);
        Endpoint endpoint = switch (kind) {
            case HTTP, EGRESS -> new Endpoint.Http();
            case JDBC -> JdbcSpec.read(settings);
            case FILES, SFTP -> FileSpec.read(settings, kind, references, surroundings);
        };
        RequestSpec request =
                request(settings, zone, kind, endpoint, unitVariables, SecondaryInput.variables(inputs, false));
        Set<String> variables = variables(request, kind, unitVariables);
        if (kind == JobKind.EGRESS) {
            endpoint = EgressSpec.read(settings, zone, request, variables);
        }
        Authentication authentication =
                kind.isHttp() ? Authentications.read(settings, references) : new Authentication.None();
        Table table = Table.read(settings, zone, watermarks.timed(), kind);
        Schedule schedule = Schedule.read(settings, zone, watermarks, request, table, kind);
        List<DerivedField> derived =
                DerivedField.read(settings.get(Key.DERIVED_FIELDS), zone, variables, settings.allReadable());

        if (watermarks.units().stream()
                .flatMap(List::stream)
                .flatMap(unit -> unit.values().stream())
                .anyMatch(references.secrets()::showIn)) {
            settings.get(Key.WATERMARK)
                    .fault("a unit comes from ${env:}, ${file:} or ${conf:}, which bring secrets, and"
                            + " units are stored in the table. Pass it with --set, or list it in a secondary input.");
        }
        warnOfUnsentBounds(settings, kind, schedule, request, table);

        String name = settings.get(Key.JOB_NAME).text(Job.UNNAMED);
        AssetPath asset = asset(settings, fileName);
        Paging paging = Paging.read(settings, request);
        List<ResponseRule> rules = ResponseRule.read(settings);
        Network network = Network.read(settings);
        Limits limits = Limits.read(settings);
        Decoding decoding = Decoding.read(
                settings, PgpSpec.read(settings, surroundings), DumpSpec.read(settings, kind, paging, variables));
        Columns columns = Columns.read(settings, derived, table, zone);
        boolean fullFirstRun = settings.get(Key.DYNAMIC_FULL_LOAD).flag(true);
        if (!findings.faults.isEmpty()) {
            throw new RefusedException(
                    findings.faults.stream().map(secrets::redact).toList());
        }
        return new Job(
                name,
                asset,
                schedule,
                inputs,
                endpoint,
                request,
                paging,
                rules,
                authentication,
                network,
                limits,
                decoding,
                columns,
                table,
                fullFirstRun,
                settings.requestShape(),
                secrets.redact(Json.of(properties)),
                secrets,
                findings.warnings.stream().map(secrets::redact).toList());
    }

    private static Set<String> unitVariables(Settings settings, Watermarks watermarks, List<SecondaryInput> inputs) {
        Set<String> names = watermarks.variables();
        settings.get(Key.WATERMARK).value().items().stream()
                .filter(watermark -> watermark.get("units").equals(Json.of(List.of())))
                .forEach(empty -> names.add(empty.get("name").text("")));
        for (String name : SecondaryInput.variables(inputs, true)) {
            if (!names.add(name)) {
                settings.get(Key.SECONDARY_INPUT)
                        .fault("\"" + name + "\" is a unit watermark's variable too. Rename the watermark, or use"
                                + " \"filters\" to pick some values.");
            }
        }
        return names;
    }

    private static RequestSpec request(
            Settings settings,
            ZoneId zone,
            JobKind kind,
            Endpoint endpoint,
            Set<String> unitVariables,
            Set<String> credentialVariables) {
        if (kind.isHttp()) {
            Set<String> others = new LinkedHashSet<>(credentialVariables);
            others.addAll(kind.variables());
            return RequestSpec.read(
                    settings,
                    zone,
                    unitVariables,
                    others,
                    kind == JobKind.EGRESS ? RequestSpec.Method.POST : RequestSpec.Method.GET);
        }
        if (!credentialVariables.isEmpty()) {
            settings.get(Key.SECONDARY_INPUT)
                    .fault(
                            "the authentication category is for HTTP alone. Use source.conn.password, with ${file:URI}.");
        }
        RequestSpec request = endpoint instanceof JdbcSpec database
                ? RequestSpec.read(
                        settings,
                        zone,
                        unitVariables,
                        settings.get(Key.JDBC_STATEMENT),
                        database.statement().variables())
                : RequestSpec.read(
                        settings,
                        zone,
                        unitVariables,
                        settings.get(Key.SOURCE_URI),
                        ((FileSpec) endpoint).rest().variables());
        if (request.sends(Parameter.Role.SESSION)
                || (kind.readsFiles() && request.sent().stream().anyMatch(Parameter.Paged.class::isInstance))) {
            settings.get(Key.PARAMETERS)
                    .fault("this source is read to its end without such paging. Remove the parameter.");
        }
        return request;
    }

    private static Set<String> variables(RequestSpec request, JobKind kind, Set<String> unitVariables) {
        Set<String> names = new LinkedHashSet<>(unitVariables);
        names.addAll(kind.variables());
        request.parameters().forEach(parameter -> names.add(parameter.name()));
        if (request.idRange() != null) {
            names.addAll(List.of(request.idRange().low(), request.idRange().high()));
        }
        return names;
    }

    private static void warnOfUnsentBounds(
            Settings settings, JobKind kind, Schedule schedule, RequestSpec request, Table table) {
        boolean partitioned = !schedule.partitioning().isNone();
        if (kind == JobKind.EGRESS || !request.bounds().isEmpty()) {
            return;
        }
        if (kind.readsFiles()) {
            if (partitioned || schedule.watermarks().timed()) {
                settings.get(Key.WATERMARK)
                        .warn(
                                "the path uses no window's bounds, so files of any age are read. Use a parameter of type watermark in ms.source.uri.");
            }
        } else if ((partitioned || (schedule.watermarks().timed() && !table.snapshot()))) {
            settings.get(Key.PARAMETERS)
                    .warn("the request never sends a window's bounds, so every " + (partitioned ? "window" : "run")
                            + " fetches the same rows" + (table.keys().isEmpty() ? " and adds them again" : "")
                            + ". Add parameters of type watermark, with the values low and high.");
        }
    }

    private static AssetPath asset(Settings settings, String fileName) {
        Setting given = settings.get(Key.ASSET);
        String name = settings.get(Key.TABLE_NAME)
                .text(settings.get(Key.JOB_NAME).text(fileName.replaceFirst("\\.[^.]*$", "")))
                .replaceAll("[^A-Za-z0-9_.-]+", "_")
                .replaceFirst("^[_.-]+", "");
        try {
            AssetPath asset = AssetPath.parse(
                    name.isEmpty()
                            ? given.required("Name the asset, as in calls:1.0:1:/.")
                            : given.text(name + ":1.0:1:/"));
            if (asset.revision() != null) {
                given.fault("names a revision, but a run always writes the next one. Leave the number out.");
            }
            return asset;
        } catch (RefusedException e) {
            if (given.isSet() || !name.isEmpty()) {
                e.faults().forEach(given::fault);
            }
            return AssetPath.parse("unnamed:1.0:1:/");
        }
    }

    /** The secrets that the job refers to, and those that it writes out. */
    private static Secrets secrets(Map<String, Json> properties, Settings settings, JobKind kind, Secrets referred) {
        Secrets secrets = referred;
        for (Map.Entry<String, Json> property : properties.entrySet()) {
            String name = property.getKey();
            Json value = Key.named(name)
                    .map(key -> settings.get(key).value())
                    .filter(resolved -> !resolved.isNull())
                    .orElse(property.getValue());
            // A path of a key is none of the secret, and messages must be able to name it.
            boolean keyFile =
                    name.equals(Key.PRIVATE_KEY.property) && !value.text().contains("-----BEGIN");
            boolean requestPart = name.equals(Key.HEADERS.property) || name.equals(Key.PARAMETERS.property);
            secrets = secrets.andWrittenIn((name.startsWith("ms.") && !requestPart) || keyFile ? "" : name, value);
        }
        // Some sources take their key as a user name without a password.
        return settings.get(Key.PASSWORD).isSet() || !kind.isHttp()
                ? secrets
                : secrets.andWrittenIn("api_key", settings.get(Key.USERNAME).value());
    }
}
