# Every setting that a release has had. Each later one must start with them.
listen: 127.0.0.1:4000
admin_listen: ""
data: ""
db: ""
attach: false
enums: ""
extra_subgraphs: ""
log:
  format: text
  level: info
auth:
  local_key: true
  key_file: ""
  issuers: []
server:
  drain_delay: 0s
  drain_timeout: 20s
  read_header_timeout: 10s
  read_timeout: 1m
  idle_timeout: 11m
pool:
  max_connections: 20
  connection_lifetime: 30m
purge:
  every: 0s
cors:
  origins: []
  credentials: false
forward_headers: [Authorization]
subgraph_defaults:
  timeout: 30s
  retries: 3
  breaker_failures: 5
  breaker_cooldown: 500ms
subgraphs: {}
persisted_queries:
  enabled: true
  cache_bytes: 16777216
trusted_documents:
  documents: {}
  manifests: []
  required: false
compression: true
introspection: true
expose_plans: true
limits: {body_bytes: 8388608, webhook_body_bytes: 26214400, header_bytes: 65536, tokens: 50000, nesting: 500, depth: 100, fields: 20000,
  aliases: 1000, objects: 200000, response_bytes: 67108864, time: 60s, socket_subscriptions: 200, tenant_subscriptions: 10000,
  queued_events: 1024, tenant_requests: 32, tenant_queue: 1000}
services:
  capacity: {max_wait: 1h, max_overtakes: 20, reserve_after: 10m}
  compute: {wait_weight: 1, price_weight: 1, queued_request_time: 10s, stale_after: 2m}
  rollouts:
    prometheus:
      acme: {url: "http://127.0.0.1:0", headers: {X-Scope-OrgID: acme}, timeout: 10s}
