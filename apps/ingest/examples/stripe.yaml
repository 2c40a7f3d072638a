# yaml-language-server: $schema=../source.schema.json
# Written from public documentation; not run against the live service.
source: stripe
url: https://api.stripe.com/v1
vars: {start: 2026-01-01}
auth: {bearer: "${env:STRIPE_API_KEY}"}
rate: 20/s
defaults:
  records: data
  key: id
  json: [metadata]
  params: {limit: 100}
  paging: {cursor: data.-1.id, param: starting_after, while: has_more}
  time: {start: "{{ vars.start }}", from: "created[gte]", before: "created[lt]", format: seconds,
    field: created, window: 1mo, reread: 7d}
streams:
  charges:
  refunds:
  invoices:
  balance_transactions:
  customers: {time: none}
  products: {time: none}
  subscriptions: {time: none, params: {status: all}}
  subscription_items: {time: none, params: {subscription: "{{ subscriptions.id }}"}}
