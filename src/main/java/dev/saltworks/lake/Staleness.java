package dev.saltworks.lake;

import static java.util.Objects.requireNonNull;

import dev.saltworks.api.AssetPath;
import dev.saltworks.api.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** An asset is stale if a direct or indirect upstream asset has a newer revision than the one it was built from. */
public final class Staleness {
    private Staleness() {}

    /** The superseded revisions that the asset's active revision depends on; empty if it is fresh. */
    public static List<AssetPath> causes(AssetPath asset, Function<AssetPath, Optional<Asset.Status>> statuses) {
        Set<AssetPath> causes = new LinkedHashSet<>();
        Set<AssetPath> seen = new HashSet<>(List.of(asset));
        Deque<AssetPath> queue = new ArrayDeque<>(seen);
        while (!queue.isEmpty()) {
            AssetPath current = queue.remove();
            for (AssetPath source :
                    statuses.apply(current).map(Asset.Status::upstream).orElse(List.of())) {
                AssetPath other = source.withoutRevision();
                if (other.equals(current) || other.equals(asset)) {
                    continue;
                }
                if (statuses.apply(other)
                        .filter(status -> status.active() > requireNonNull(source.revision()))
                        .isPresent()) {
                    causes.add(source);
                } else if (seen.add(other)) {
                    queue.add(other);
                }
            }
        }
        return List.copyOf(causes);
    }

    /** A revision's status flags, for display. Only an active revision can be stale. */
    public static Json flags(boolean active, boolean expired, List<?> causes) {
        return Json.object()
                .with("active", active)
                .with("expired", expired)
                .with("stale", active && !causes.isEmpty())
                .with("staleBecause", active ? causes : List.of());
    }
}
