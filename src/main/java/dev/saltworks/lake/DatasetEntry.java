package dev.saltworks.lake;

import dev.saltworks.api.Json;
import java.time.Instant;
import java.util.Optional;

/**
 * A dataset's metadata.
 *
 * @param schema Spark's JSON form of all its assets' columns; null before the first asset
 */
public record DatasetEntry(
        String author,
        String description,
        String team,
        Instant publishTime,
        Optional<Instant> expirationTime,
        Json schema) {

    public DatasetEntry described(
            Optional<String> newAuthor, Optional<String> newDescription, Optional<String> newTeam) {
        return new DatasetEntry(
                newAuthor.orElse(author),
                newDescription.orElse(description),
                newTeam.orElse(team),
                publishTime,
                expirationTime,
                schema);
    }

    public DatasetEntry expiring(Optional<Instant> time) {
        return new DatasetEntry(author, description, team, publishTime, time, schema);
    }

    DatasetEntry withSchema(Json columns) {
        return new DatasetEntry(author, description, team, publishTime, expirationTime, columns);
    }

    public Json toJson() {
        return Json.object()
                .with("author", author)
                .with("description", description)
                .with("team", team)
                .with("publishTime", publishTime)
                .with("expirationTime", expirationTime.orElse(null))
                .with("schema", schema);
    }

    static DatasetEntry fromJson(Json json) {
        return new DatasetEntry(
                json.get("author").text(""),
                json.get("description").text(""),
                json.get("team").text(""),
                Instant.parse(json.get("publishTime").text()),
                Optional.of(json.get("expirationTime"))
                        .filter(time -> !time.isNull())
                        .map(time -> Instant.parse(time.text())),
                json.get("schema"));
    }
}
