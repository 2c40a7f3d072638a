package dev.saltworks.cli;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.Json;
import dev.saltworks.api.Platform;
import dev.saltworks.plan.Plan;
import dev.saltworks.run.IngestRequest;
import dev.saltworks.run.Planning;
import dev.saltworks.state.Interval;
import dev.saltworks.state.Unit;
import dev.saltworks.state.WorkUnit;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Lists the work units that the next run would read. Fetches and writes nothing.")
final class PlanCommand extends JobCommand {
    /** The text output of a long plan shows this many work units, and then the last one. */
    private static final int SHOWN = 20;

    @Parameters(paramLabel = "JOB", description = JOB)
    String job = "";

    /** Kept out of the result and streamed instead, since a million work units as JSON would not fit a small heap. */
    private @Nullable Plan plan;

    @Override
    Json run(Platform platform) {
        Planning planning = Planning.of(platform, IngestRequest.read(platform, input(job)));
        plan = planning.plan();
        return Json.object()
                .with("asset", planning.spec().asset())
                .with("deferred", plan.deferred())
                .with("warnings", planning.warnings());
    }

    @Override
    void showJson(Json result, PrintWriter out) {
        if (plan == null) {
            out.println(result);
            return;
        }
        Map<Unit, String> units = new HashMap<>();
        Interval window = null;
        String bounds = "";
        String separator = "";
        out.write("{\"units\":[");
        for (WorkUnit work : plan.units()) {
            if (!work.interval().equals(window)) {
                window = work.interval();
                bounds = "{\"low\":\"" + Instant.ofEpochMilli(window.low()) + "\",\"high\":\""
                        + Instant.ofEpochMilli(window.high()) + "\",\"unit\":";
            }
            out.write(separator + bounds
                    + units.computeIfAbsent(
                            work.unit(), unit -> Json.of(unit.values()).toString()) + "}");
            separator = ",";
        }
        out.println("]," + result.toString().substring(1));
    }

    @Override
    void show(Json result, PrintWriter out) {
        print(requireNonNull(plan), result.get("asset").text(), SHOWN, out);
    }

    static void print(Plan plan, String asset, int shown, PrintWriter out) {
        List<WorkUnit> units = plan.units();
        out.println(TextTable.count(units.size(), "work unit") + " for " + asset
                + (plan.deferred() > 0 ? ", and " + TextTable.count(plan.deferred()) + " deferred to later runs" : ""));
        TextTable grid = new TextTable();
        for (int i = 0; i < units.size(); i++) {
            if (i == shown && i < units.size() - 2) {
                grid.add("...");
                i = units.size() - 1;
            }
            Interval interval = units.get(i).interval();
            grid.add(
                    Instant.ofEpochMilli(interval.low()).toString(),
                    Instant.ofEpochMilli(interval.high()).toString(),
                    units.get(i).unit().toString());
        }
        grid.print(out, "  ");
    }
}
