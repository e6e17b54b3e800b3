name: nursery
version: "1.0"
profile: nursery
flags:
  send_anonymous_usage_stats: false
models:
  nursery:
    +materialized: table
seeds:
  nursery:
    +schema: raw
