# yaml-language-server: $schema=../source.schema.json
# Written from public documentation; not run against the live service.
source: zendesk
url: "{{ vars.host }}/api/v2"
vars: {host: "https://${plain:ZENDESK_SUBDOMAIN}.zendesk.com", start: 2026-01-01}
auth:
  oauth2: {url: "{{ vars.host }}/oauth/tokens", id: "${env:ZENDESK_CLIENT_ID}", secret: "${env:ZENDESK_CLIENT_SECRET}", scope: read}
rate: 10/min
defaults:
  key: id
  time: {start: "{{ vars.start }}", from: start_time, format: seconds, reread: 15m}
  paging: {next: after_url, while: "{{ not response.end_of_stream }}"}
streams:
  tickets: {path: incremental/tickets/cursor, records: tickets, latest: generated_timestamp, json: [custom_fields, fields, via.source]}
  users: {path: incremental/users/cursor, records: users, json: [user_fields]}
  organizations: &list {records: organizations, time: none, params: {"page[size]": 100}, paging: {next: links.next, while: meta.has_more}}
  groups: {<<: *list, records: groups}
