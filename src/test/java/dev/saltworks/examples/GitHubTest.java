package dev.saltworks.examples;

import static dev.saltworks.testing.Workspace.assertHolds;
import static dev.saltworks.testing.Workspace.assertStatus;
import static dev.saltworks.testing.Workspace.succeeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.saltworks.api.Json;
import dev.saltworks.testing.Server;
import dev.saltworks.testing.Server.Asked;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import org.junit.jupiter.api.Test;

class GitHubTest extends Example {
    private static final Pattern PATH = Pattern.compile("/(?:repos/octocat|repositories)/([\\w-]+)/issues");

    private final Map<Integer, Json> issues = new ConcurrentSkipListMap<>();
    private final AtomicBoolean burst = new AtomicBoolean();
    private volatile long reset;

    GitHubTest() {
        super("github.yaml", "issues", "github_issues", Map.of("GITHUB_TOKEN", "github-token-c5e1"));
    }

    @Override
    Json hosts() {
        return Json.object().with("url", server.base());
    }

    @Override
    Map<String, String> otherStreams() {
        return Map.of(
                "/users/octocat/repos",
                "[{'id': 1, 'full_name': 'octocat/Hello-World'}, {'id': 2, 'full_name': 'octocat/Spoon-Knife'}]");
    }

    @Override
    MockResponse answer(Asked request) {
        assertEquals("Bearer github-token-c5e1", request.headers().get("Authorization"));
        assertEquals("application/vnd.github+json", request.headers().get("Accept"));
        if (request.path().matches("/repos/octocat/[\\w-]+/(labels|releases|issues/comments)")) {
            return Server.json(List.of());
        }
        assertEquals(
                List.of("all", "created", "asc", "100"),
                Stream.of("state", "sort", "direction", "per_page")
                        .map(request::query)
                        .toList());
        Matcher path = PATH.matcher(request.path());
        assertTrue(path.matches());
        int number = request.number("page", 1);
        if (number == 2 && reset == 0) {
            reset = Instant.now().getEpochSecond() + 2;
        }
        if (Instant.now().getEpochSecond() < reset) {
            return refusal("API rate limit exceeded", "x-ratelimit-remaining", "0", "x-ratelimit-reset", "" + reset);
        }
        if (burst.getAndSet(false)) {
            return refusal(
                    "You have exceeded a secondary rate limit", "x-ratelimit-remaining", "4990", "retry-after", "1");
        }

        Instant since = Instant.parse(request.query("since"));
        List<Json> found = issues.values().stream()
                .filter(issue -> issue.get("repository_url").text().endsWith("/" + path.group(1)))
                .filter(issue -> !Instant.parse(issue.get("updated_at").text()).isBefore(since))
                .toList();
        // The service's links have another path than the first request, and come in no fixed order.
        Function<Integer, String> link = page -> "<" + server.base() + "/repositories/" + path.group(1) + "/issues?"
                + request.url()
                        .newBuilder()
                        .setQueryParameter("page", "" + page)
                        .build()
                        .encodedQuery() + ">";
        String next = number * 100 < found.size() ? ", " + link.apply(number + 1) + "; rel=\"next\"" : "";
        return Server.json(page(found, (number - 1) * 100, 100), "Link", link.apply(1) + "; rel=\"first\"" + next);
    }

    private static MockResponse refusal(String message, String... headers) {
        return Server.reply(403, Map.of("message", message), headers);
    }

    private void issue(int id, String repository, String state, Instant updated) {
        issues.put(
                id,
                Json.object()
                        .with("id", id)
                        .with("repository_url", server.base() + "/repos/octocat/" + repository)
                        .with("state", state)
                        .with("updated_at", updated));
    }

    @Test
    void linksAreFollowedAcrossRateLimitsAndTheNextRunReadsOnlyChanges() {
        IntStream.range(0, 205).forEach(id -> issue(id, "Hello-World", "open", day(1)));
        issue(900, "Spoon-Knife", "closed", day(2));
        Json first = succeeded(run(day(10)));
        assertRows(issues.values());
        assertEquals(1, first.get("retries").number(0), "one refusal, then a wait until the reset");

        issue(7, "Hello-World", "closed", day(10.5));
        issue(901, "Spoon-Knife", "open", day(10.5));
        burst.set(true);
        Json second = succeeded(run(day(11)));
        assertRows(issues.values());
        assertEquals(2, second.get("rows").get("fetched").number(0));
        assertEquals(1, second.get("retries").number(0));
    }

    @Test
    void a403ThatIsNoRateLimitFailsWithoutRetries() {
        server.answer = request ->
                refusal("Resource not accessible", "x-ratelimit-remaining", "4990", "x-ratelimit-reset", "1767229200");

        Json result = assertStatus(
                "failed", run(day(1), Json.object().with("streams.issues.path", "repos/octocat/x/issues")));

        assertHolds("Resource not accessible", result.get("errors"));
        assertEquals(0, result.get("retries").number(-1));
    }
}
