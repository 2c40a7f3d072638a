# yaml-language-server: $schema=../source.schema.json
# Written from public documentation; not run against the live service.
source: hubspot
url: https://api.hubapi.com/crm/v3
vars: {start: 2026-01-01}
auth: {bearer: "${env:HUBSPOT_ACCESS_TOKEN}"}
rate: 4/s
defaults:
  records: results
  key: id
  latest: updatedAt
  time: {start: "{{ vars.start }}", from: body.filterGroups.0.filters.0.value, before: body.filterGroups.0.filters.1.value,
    format: millis, field: updatedAt, window: 1w, reread: 6h}
  paging: {cursor: paging.next.after, param: body.after, total: total, cap: 10000}
  body: &search
    filterGroups: [{filters: [{propertyName: hs_lastmodifieddate, operator: GTE}, {propertyName: hs_lastmodifieddate, operator: LT}]}]
    sorts: [{propertyName: hs_object_id, direction: ASCENDING}]
    limit: 200
streams:
  companies: {path: objects/companies/search}
  deals: {path: objects/deals/search}
  contacts:
    path: objects/contacts/search
    body:
      <<: *search
      filterGroups: [{filters: [{propertyName: lastmodifieddate, operator: GTE}, {propertyName: lastmodifieddate, operator: LT}]}]
      properties: [email, firstname, lastname, lifecyclestage, lastmodifieddate]
  owners: {time: none, body: none, paging: {cursor: paging.next.after, param: after}}
