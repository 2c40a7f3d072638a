# yaml-language-server: $schema=../source.schema.json
# Written from public documentation; not run against the live service.
source: github
url: https://api.github.com
vars: {owner: octocat, start: 2026-01-01}
auth: {bearer: "${env:GITHUB_TOKEN}"}
headers: {Accept: application/vnd.github+json, X-GitHub-Api-Version: 2022-11-28}
connections: 1
defaults:
  key: id
  params: {per_page: 100}
  paging: link
  max_wait: 62m
  responses:
    - {status: [403, 429], header: {x-ratelimit-remaining: ^0$}, action: retry, until: x-ratelimit-reset}
    - {status: 403, body: {message: secondary rate limit}, action: retry, until: retry-after}
streams:
  repos: {path: "users/{{ vars.owner }}/repos", write: replace}
  labels: {path: "repos/{{ repos.full_name | path }}/labels", write: replace}
  releases: {path: "repos/{{ repos.full_name | path }}/releases"}
  issues:
    path: "repos/{{ repos.full_name | path }}/issues"
    params: {state: all, sort: created, direction: asc}
    time: &changed {start: "{{ vars.start }}", from: since, reread: 6h}
    latest: updated_at
  comments: {path: "repos/{{ repos.full_name | path }}/issues/comments", time: *changed, latest: updated_at}
