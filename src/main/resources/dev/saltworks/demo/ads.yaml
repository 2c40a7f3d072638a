source: NAME
url: ADDRESS
connections: 16
defaults: {records: results, key: id}
streams:
  customers:
  events:
    path: "customers/{{ customers.id }}/events"
    paging: {offset: offset, size: {limit: 200}, total: total}
    time: {start: 2024-06-01, from: from, before: to, field: occurredAt, reread: 2d}
