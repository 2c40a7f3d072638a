package dev.saltworks.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saltworks.api.AssetPath;
import dev.saltworks.demo.AdsApi;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs the common commands once, for the class data sharing archive that makes {@code bin/saltworks} start fast. */
public final class Rehearsal {
    private Rehearsal() {}

    /** The argument is a folder to work in. */
    public static void main(String[] arguments) throws IOException {
        String asset = "rehearsal:1.0:1:/";
        String lake = "--lake=" + Path.of(arguments[0], "lake");
        Path job = Path.of(arguments[0], "job.json");
        int worst;
        try (AdsApi api = AdsApi.start(0)) {
            Files.writeString(job, api.job(AssetPath.parse(asset)).toString());
            worst = Stream.of(
                            List.of("preview", job.toString()),
                            List.of("ingest", job.toString(), "--now=2024-06-02T00:00:00Z"),
                            List.of("ingest", job.toString(), "--now=2024-06-03T00:00:00Z", "--set=sw.file.rows=2000"),
                            List.of("sql", "SELECT campaign, count(*) FROM t GROUP BY 1", "--import=t=" + asset))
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
