# yaml-language-server: $schema=../source.schema.json
# Written from public documentation; not run against the live service.
source: google_ads
url: https://googleads.googleapis.com/v26
vars: {customers: [1111111111, 2222222222], start: 2026-01-01}
auth:
  oauth2: {url: "https://oauth2.googleapis.com/token", id: "${env:GOOGLE_ADS_CLIENT_ID}",
    secret: "${env:GOOGLE_ADS_CLIENT_SECRET}", refresh: "${env:GOOGLE_ADS_REFRESH_TOKEN}"}
headers: {developer-token: "${env:GOOGLE_ADS_DEVELOPER_TOKEN}"}
each: {customer: "{{ vars.customers }}"}
defaults:
  path: "customers/{{ customer }}/googleAds:search"
  records: results
  paging: {cursor: nextPageToken, param: body.pageToken}
  responses: [{missing: results, action: empty}]
  types: {"*.id": long}
streams:
  campaigns:
    key: [customer.id, campaign.id]
    body: {query: "SELECT customer.id, campaign.id, campaign.name, campaign.status FROM campaign"}
  ads:
    key: [customer.id, adGroup.id, adGroupAd.ad.id]
    body: {query: "SELECT customer.id, ad_group.id, ad_group_ad.ad.id, ad_group_ad.ad.type, ad_group_ad.status FROM ad_group_ad"}
  ad_groups:
    key: [customer.id, adGroup.id, segments.date]
    write: replace-window
    time: {start: "{{ vars.start }}", through: null, format: date, window: 1d, reread: 30d}
    split: {range: [0, 100000000000]}
    paging: {cursor: nextPageToken, param: body.pageToken, total: totalResultsCount}
    body:
      searchSettings: {returnTotalResultsCount: true}
      query: >-
        SELECT customer.id, campaign.id, campaign.name, ad_group.id, ad_group.name, segments.date,
        metrics.impressions, metrics.clicks, metrics.cost_micros, metrics.conversions FROM ad_group
        WHERE segments.date BETWEEN '{{ from }}' AND '{{ to }}'
        AND campaign.id >= {{ split_from }} AND campaign.id < {{ split_before }}
    types: {segments.date: date, metrics.conversions: double, "metrics.*": long}
