package dev.saltworks.config.dil;

import dev.saltworks.api.Json;
import dev.saltworks.config.Suggestions;
import dev.saltworks.settings.Setting;
import java.util.List;
import java.util.Map;

/** Words the suggestions as a job's properties. */
public final class PropertySuggestions extends Suggestions {
    public PropertySuggestions() {
        super(JobReader.NAMES);
    }

    @Override
    protected void suggestPaging(Way way, String path, String reason) {
        switch (way) {
            case LINK_HEADER -> suggest(Setting.NEXT_PAGE, "Link", reason);
            case NEXT_ADDRESS -> suggest(Setting.NEXT_PAGE, path, reason);
            case CURSOR -> {
                suggest(Setting.CURSOR, Map.of("name", path), reason);
                parameter("cursor", "session", "to send the cursor");
            }
            case PAGE_NUMBER -> {
                parameter("page", "pageno", reason);
                suggest(
                        Property.PAGINATION.property,
                        Map.of("initialvalues", List.of(0, 100, 1)),
                        "the last is the first page's number");
            }
            case OFFSET -> parameter("offset", "pagestart", reason);
        }
    }

    private void parameter(String name, String type, String reason) {
        suggest(
                Setting.PARAMETERS,
                List.of(Json.object().with("name", name).with("type", type)),
                reason + ": add this, under the name that the API's documentation gives");
    }
}
