package dev.saltworks.config.source;

import dev.saltworks.api.Json;
import dev.saltworks.config.Suggestions;
import java.util.Map;

/** Words the suggestions as a stream's keys. */
public final class KeySuggestions extends Suggestions {
    public KeySuggestions() {
        super(SourceSettingNames.PLAIN);
    }

    @Override
    protected void suggestPaging(Way way, String path, String reason) {
        String guessed = reason + "; take the parameter's name from the API's documentation";
        switch (way) {
            case LINK_HEADER -> suggest("paging", "link", reason);
            case NEXT_ADDRESS -> suggest("paging", Map.of("next", path), reason);
            case CURSOR -> suggest("paging", Json.object().with("cursor", path).with("param", "cursor"), guessed);
            case PAGE_NUMBER -> suggest("paging", Map.of("page", "page"), guessed);
            case OFFSET -> suggest("paging", Map.of("offset", "offset"), guessed);
        }
    }
}
