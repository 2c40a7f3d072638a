package dev.saltworks.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.AssetPath;
import dev.saltworks.demo.AdsApi;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the common commands once, for the class data sharing archive that makes {@code bin/saltworks} start fast. */
public final class Rehearsal {
    private Rehearsal() {}

    /** The arguments are a folder to work in, and the engine. */
    public static void main(String[] arguments) throws IOException {
        String asset = "rehearsal:1.0:1:/";
        String lake = "--lake=" + Path.of(arguments[0], "lake");
        String job = Path.of(arguments[0], "job.json").toString();
        String source = Path.of(arguments[0], "source.yaml").toString();
        String engine = "--engine=" + arguments[1];
        List<List<String>> commands = new ArrayList<>(List.of(
                List.of("preview", job),
                List.of("plan", job),
                List.of("ingest", job, engine, "--now=2024-06-02T00:00:00Z"),
                List.of("ingest", job, engine, "--now=2024-06-03T00:00:00Z", "--set=sw.file.rows=2000", "--json"),
                List.of("ingest", source, engine, "--now=2024-06-01T06:00:00Z"),
                List.of("ingest", source, engine, "--now=2024-06-01T07:00:00Z"),
                List.of("cat", asset, "--limit=1"),
                List.of("show", asset)));
        if (arguments[1].equals("spark")) {
            commands.add(List.of("sql", "SELECT campaign, count(*) FROM t GROUP BY 1", "--import=t=" + asset));
        } else {
            // The tenth commit writes a checkpoint, which the next one reads.
            Stream.of(1, 2, 3, 4, 5)
                    .forEach(days -> commands.add(List.of(
                            "ingest",
                            source,
                            "--stream=customers",
                            "--set=streams.customers.add.days=" + days,
                            "--set=streams.customers.retention=" + days + "d")));
        }
        int worst;
        try (AdsApi api = AdsApi.start(0)) {
            Files.writeString(Path.of(job), api.job(AssetPath.parse(asset)).toString());
            Files.writeString(Path.of(source), api.source("rehearsal"));
            worst = commands.stream()
                    .mapToInt(words -> Main.run(
                            new PrintWriter(Writer.nullWriter()),
                            new PrintWriter(System.err, true, UTF_8),
                            Stream.concat(words.stream(), Stream.of(lake)).toArray(String[]::new)))
                    .max()
                    .orElseThrow();
        }
        System.exit(worst);
    }
}
