package dev.saltworks.lake;

import dev.saltworks.api.Json;

/**
 * What goes with a change of rows. It is stored as the commit's intent, so that whoever comes next can finish it.
 *
 * @param extracted the {@code dilExtractedDate} of the rows
 * @param alone whether the states that come with it void all others, as when the table is replaced
 */
public record CommitIntent(Provenance provenance, Revises revises, long extracted, int retentionDays, boolean alone) {
    /** When the commit makes a revision. */
    public enum Revises {
        ALWAYS,
        /** If it changes a row, or is the first. */
        ON_CHANGE,
        /** The rows are inherited from the upstream revision, and wait for the first run. */
        NEVER
    }

    Json toJson() {
        return provenance
                .toJson()
                .with("revises", revises)
                .with("extracted", extracted)
                .with("retentionDays", retentionDays)
                .with("alone", alone);
    }

    static CommitIntent fromJson(Json json) {
        return new CommitIntent(
                Provenance.fromJson(json),
                Revises.valueOf(json.get("revises").text()),
                json.get("extracted").number(0),
                (int) json.get("retentionDays").number(0),
                Boolean.TRUE.equals(json.get("alone").value()));
    }
}
